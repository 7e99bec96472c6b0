#include "bundle/read/traversal.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/collections.hpp"
#include "io/file_source.hpp"
#include "io/names.hpp"
#include "io/records.hpp"
#include "io/screen.hpp"
#include "io/sources.hpp"

namespace gpuforensics::bundle {
namespace {

/// Zero if a part of it has no size that is known beforehand.
std::uint64_t stored_size_of(const InputPlan& plan, const Input& input) {
  std::uint64_t size = 0;
  for (const PlannedItem& item : plan.serial) {
    if (item.kind != PlannedItem::Kind::bundle_archive) return 0;
    size += item.size;
  }
  for (const PlannedItem& file : plan.files) size += input.other_jobs.contains(file.name) ? 0 : file.size;
  return size;
}

class Traversal {
 public:
  Traversal(ReadState& reading, Purpose purpose, const MemberSink& sink)
      : reading_(reading), purpose_(purpose), sink_(sink) {}

  /// Bundles come first, so that their artifacts keep their names.
  void run(InputPlan plan) {
    reading_.budget().expect_stored(stored_size_of(plan, reading_.input()));
    for (Record& record : plan.records) reading_.add_record(std::move(record));
    for (const PlannedItem& item : plan.serial) read_serial(item);
    read_files(std::move(plan.files));
  }

 private:
  std::string claim(const std::string& wanted, Origin origin = Origin::file) {
    std::string name = names_.claim(safe_name(wanted), origin);
    if (name != wanted) reading_.add_record({.name = name, .original_name = wanted});
    return name;
  }

  /// What the operator names is sealed, whatever it is. Analysis finds out for itself what a small text is.
  Screening screening_of(const PlannedItem& item) const {
    if (purpose_ == Purpose::copying) return item.named ? Screening::nothing : Screening::any_text;
    return item.named ? Screening::binaries : Screening::large_text;
  }

  void require_open(const PlannedItem& item, const FileSource& file) const {
    if (item.named && !file.is_open())
      throw base::Error(item.path, file.trouble().value().reason, file.trouble().value().remedy);
  }

  void note_trouble(const std::string& name, const FileSource& file) {
    if (!file.trouble()) return;
    Record record = *file.trouble();
    record.name = name;
    reading_.add_record(std::move(record));
  }

  void read_serial(const PlannedItem& item) {
    if (item.kind == PlannedItem::Kind::bundle_folder) {
      read_bundle(item, nullptr);
      return;
    }
    FileSource file(item.path, reading_.input().limits.stalled_read);
    require_open(item, file);
    if (item.kind == PlannedItem::Kind::bundle_archive) {
      ObservedSource counted(file,
                             [this](std::string_view bytes) { reading_.budget().note_stored(bytes.size()); });
      read_bundle(item, &counted);
      note_trouble(safe_name(item.name), file);
    } else {
      note_trouble(read_stream(item, file), file);
    }
  }

  /// Returns its name.
  std::string read_stream(PlannedItem item, ByteSource& source) {
    PeekedSource peeked(source, base::mib);
    PrefixedSource head(peeked.head());
    const auto glance = glance_at_archive(head, item.name);
    if (!glance) {
      const Member member{.artifact = {.name = claim(item.name)}, .screening = screening_of(item)};
      reading_.budget().count_file(item.name);
      reading_.offer(member, peeked, sink_);
      return member.artifact.name;
    }
    if (purpose_ == Purpose::copying) {
      throw base::Error(item.name, "a bundle cannot be extended from a pipe",
                        "Name the bundle's file instead.");
    }
    item.job = only_job_in(glance->info);
    read_bundle(item, &peeked);
    return item.name;
  }

  void read_bundle(const PlannedItem& item, ByteSource* archive) {
    std::map<std::string, std::string> renamed;
    const auto admit = [&](Artifact& artifact) {
      const std::string name = claim(artifact.name, artifact.origin);
      if (name != artifact.name) artifact.name = renamed[artifact.name] = name;
      artifact.job = item.job;
      return reading_.is_wanted(name);
    };
    const auto rename = [&](const std::string& name) {
      const std::string* changed = base::lookup(renamed, name);
      return changed != nullptr ? *changed : name;
    };
    const BagVisit visit{
        item.path, reading_.input().limits,       reading_.budget(), reading_.pool(), admit, sink_,
        purpose_,  reading_.input().is_own_output};
    reading_.add_bundle(
        safe_name(item.name),
        archive != nullptr ? read_bag_archive(*archive, visit) : read_bag_folder(item.path, visit), false,
        rename);
  }

  void read_files(std::vector<PlannedItem> files) {
    for (PlannedItem& file : files) file.name = claim(file.name);
    std::erase_if(files, [this](const PlannedItem& file) { return !reading_.is_wanted(file.name); });
    std::vector<std::uint64_t> sizes;
    sizes.reserve(files.size());
    for (const PlannedItem& file : files) sizes.push_back(file.size);
    for_each_file(reading_.pool(), purpose_, sizes, [&](std::size_t i) { read_file(files[i]); });
  }

  void read_file(const PlannedItem& item) {
    constexpr std::size_t tail_bytes = 4 * base::kib;
    reading_.budget().count_file(item.name);
    FileSource file(item.path, reading_.input().limits.stalled_read);
    require_open(item, file);
    std::uint64_t unread = item.size;
    ObservedSource counted(file, [&](std::string_view bytes) {
      unread -= std::min<std::uint64_t>(unread, bytes.size());
      reading_.budget().note_stored(bytes.size());
    });
    if (file.is_open()) {
      Member member{{.name = item.name, .mtime = file.mtime()}, file.size(), item.path, screening_of(item)};
      // It has grown large since it was planned, and so has not been given its turn alone.
      if (is_large(member.size) && !is_large(item.size)) member.size.reset();
      reading_.offer(member, counted, sink_, file.size() > small_file_bytes ? file.tail(tail_bytes) : "");
    }
    reading_.budget().note_stored(unread);
    note_trouble(item.name, file);
  }

  ReadState& reading_;
  Purpose purpose_;
  const MemberSink& sink_;
  ArtifactNames names_;
};

}  // namespace

void traverse(ReadState& reading, InputPlan plan, Purpose purpose, const MemberSink& sink) {
  Traversal(reading, purpose, sink).run(std::move(plan));
}

}  // namespace gpuforensics::bundle
