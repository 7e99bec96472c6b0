#include "bundle/write/copy.hpp"

#include <utility>

#include "bundle/read/traversal.hpp"
#include "bundle/read/unpack.hpp"
#include "bundle/write/space.hpp"
#include "io/file_source.hpp"
#include "io/screen.hpp"

namespace gpuforensics::bundle {
namespace {

class Copier {
 public:
  Copier(BagBuilder& builder, ReadState& reading, const Consumer& consume)
      : builder_(builder), reading_(reading), consume_(consume) {}
  ~Copier() { builder_.leave_pool(); }
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;

  /// An archive is stored as it is, unless that would ship another job's logs or a checkpoint. Its members
  /// then take its place, under the names that they are cited by anyway.
  void copy(const Member& member, ByteSource& source) {
    if (holds_other_jobs(member)) {
      split_archive(reading_, member, source,
                    [this](const Member& inner, ByteSource& content) { copy({inner.artifact}, content); });
      return;
    }
    if (member.path.empty() || !(member.size > small_file_bytes)) {
      store(member, source);
      return;
    }
    PeekedSource peeked(source, bytes_to_screen(member.size));
    if (holds_archive(peeked.head()) && holds_unwanted(member)) {
      split_archive(reading_, member, peeked,
                    [this](const Member& inner, ByteSource& content) { store({inner.artifact}, content); });
    } else {
      store(member, peeked);
    }
  }

 private:
  bool holds_other_jobs(const Member& member) const {
    const std::string below = member.artifact.name + "/";
    const auto first = reading_.input().other_jobs.lower_bound(below);
    return first != reading_.input().other_jobs.end() && first->first.starts_with(below);
  }

  bool holds_unwanted(const Member& archive) {
    ReadState survey(reading_.input(), reading_.pool());
    FileSource file(archive.path, reading_.input().limits.stalled_read);
    split_archive(survey, archive, file, [](const Member&, ByteSource&) {});
    return survey.left_anything_out();
  }

  void store(Member member, ByteSource& source) {
    Record details;
    member.artifact = builder_.claim(std::move(member.artifact), details);
    const ReadAlong analyse = [&](ByteSource& content) { unpack(reading_, member, content, consume_); };
    if (!member.size) {
      ObservedSource counted(source, [&](std::string_view bytes) {
        reading_.budget().charge_packaging(member.artifact.name, bytes.size());
      });
      builder_.store(member.artifact, counted, std::move(details), analyse);
    } else if (is_large(member.size)) {
      builder_.store(member.artifact, *member.size, source, std::move(details), analyse, &reading_.pool());
    } else {
      Buffer whole(*member.size);
      builder_.store(member.artifact, whole.fill_from(source), std::move(details));
      PrefixedSource held(whole.view());
      analyse(held);
    }
  }

  BagBuilder& builder_;
  ReadState& reading_;
  const Consumer& consume_;
};

}  // namespace

InputReport copy_input(BagBuilder& builder, Input input, base::ThreadPool& pool, const Consumer& consume) {
  const std::string& output = builder.options().path;
  require_apart(input, output);
  input.excluded.push_back(output);
  InputPlan plan = plan_input(input);
  require_space(plan, input, builder.codec(), output, free_space_beside(output));

  ReadState reading(input, pool);
  Copier copier(builder, reading, consume);
  traverse(reading, std::move(plan), Purpose::copying,
           [&](const Member& member, ByteSource& source) { copier.copy(member, source); });
  InputReport report = reading.finish();
  for (const Record& record : report.records) builder.add_record(record);
  return report;
}

}  // namespace gpuforensics::bundle
