#include "bundle/read/bag_reader.hpp"

#include <set>
#include <unordered_set>
#include <utility>

#include "base/cursor.hpp"
#include "bundle/read/bag_checker.hpp"
#include "io/archive_reader.hpp"
#include "io/decompressor.hpp"
#include "io/file_source.hpp"
#include "io/layout.hpp"
#include "io/names.hpp"
#include "io/tree.hpp"

namespace gpuforensics::bundle {
namespace {

constexpr std::string_view not_plain_file = "it is a link or special file, which no bundle has";
/// More than any bundle.json needs.
constexpr std::size_t glanced_header_bytes = 64 * base::kib;

bool belongs_in_bag(std::string_view path) { return is_tag_file(path) || artifact_at(path); }

/// Finds the bundle's top folder from the first member that shows it. There is none if the bundle was packed
/// again from within.
class TopFolder {
 public:
  /// The path within the bundle, if `entry` lies in it.
  std::optional<std::string> strip(std::string_view entry) {
    if (entry.starts_with('/')) return std::nullopt;
    const std::string tidy = tidy_path(entry);
    std::string_view path = tidy;
    if (!prefix_) {
      const std::size_t length = belongs_in_bag(path) ? 0 : path.find('/') + 1;
      if (!belongs_in_bag(path.substr(length))) return std::nullopt;
      prefix_ = path.substr(0, length);
    }
    if (prefix_ == "../" || !base::take(path, *prefix_)) return std::nullopt;
    return std::string(path);
  }

 private:
  std::optional<std::string> prefix_;
};

std::optional<Member> admitted(const std::string& path, std::optional<std::uint64_t> size,
                               std::optional<base::Time> mtime, const BagVisit& visit) {
  visit.budget.count_file(path);
  std::optional<Artifact> artifact = artifact_at(path);
  if (!artifact || !visit.admit) return std::nullopt;
  artifact->name = safe_name(artifact->name);
  artifact->mtime = mtime;
  if (!visit.admit(*artifact)) return std::nullopt;
  return Member{std::move(*artifact), size};
}

/// Returns the archive's damage.
std::string read_bag_entries(ByteSource& source, const BagVisit& visit, BagChecker& checker) {
  ArchiveReader archive(source, visit.pool.threads() > 1);
  MemberDispatcher spreader(&visit.pool);
  TopFolder top;
  std::unordered_set<std::string> seen;
  while (const auto entry = archive.next()) {
    const std::optional<std::string> inside = top.strip(entry->path);
    const std::string path = inside.value_or(entry->path.empty() ? "unnamed" : entry->path);
    const std::string_view fault = !inside ? "it lies outside the bundle's folder"
                                   : entry->kind != ArchiveEntry::Kind::file ? not_plain_file
                                   : !seen.insert(path).second               ? "the archive holds it twice"
                                                                             : "";
    if (!fault.empty()) {
      visit.budget.count_file(path);
      checker.add_problem(Problem::Kind::extra, path, std::string(fault));
      continue;
    }
    if (is_tag_file(path)) {
      checker.add_tag(path, archive);
    } else {
      spreader.run(entry->size, archive,
                   [&checker, path, member = admitted(path, entry->size, entry->mtime, visit)](
                       ByteSource& content) { checker.add_payload(path, member, content); });
    }
    if (!archive.entry_damage().empty())
      checker.add_problem(Problem::Kind::damaged, path, archive.entry_damage());
  }
  spreader.wait();
  return archive.damage();
}

std::string read_start(ByteSource& source) {
  return std::string(Buffer(glanced_header_bytes).fill_from(source));
}

}  // namespace

BagContents read_bag_archive(ByteSource& source, const BagVisit& visit) {
  BagChecker checker(visit);
  PeekedSource packed(source, magic_bytes);
  Decompressor decompressor(codec_of(packed.head()), packed);
  ObservedSource counted(
      decompressor, [&](std::string_view bytes) { visit.budget.charge_packaging(visit.name, bytes.size()); });
  const std::string damage = read_bag_entries(counted, visit, checker);
  // Damage to the compressed stream is the cause of any in the archive.
  for (const std::string& reason : {decompressor.damage(), damage}) {
    if (!reason.empty()) checker.add_problem(Problem::Kind::damaged, "", reason);
  }
  BagContents contents = checker.finish();
  // What is left of a bundle that was cut within its first members.
  contents.recognised |= !decompressor.damage().empty() && contents.verification.files == 0;
  return contents;
}

BagContents read_bag_folder(const std::string& path, const BagVisit& visit) {
  BagChecker checker(visit);
  const auto read = [&](const TreeEntry& entry, const std::optional<Member>& member) {
    FileSource file(entry.path, visit.limits.stalled_read);
    if (is_tag_file(entry.relative)) {
      checker.add_tag(entry.relative, file);
    } else {
      checker.add_payload(entry.relative, member, file);
    }
    if (file.trouble()) checker.add_problem(Problem::Kind::damaged, entry.relative, file.trouble()->reason);
  };

  std::vector<std::pair<TreeEntry, std::optional<Member>>> payload;
  std::vector<std::uint64_t> sizes;
  walk_tree(path, [&](const TreeEntry& entry) {
    if (entry.error != 0) {
      checker.add_problem(Problem::Kind::damaged, entry.relative,
                          base::system_error("", "read it", entry.error).cause());
    } else if (entry.kind == TreeEntry::Kind::folder) {
      return true;
    } else if (entry.kind != TreeEntry::Kind::file) {
      checker.add_problem(Problem::Kind::extra, entry.relative, std::string(not_plain_file));
    } else if (is_tag_file(entry.relative)) {
      read(entry, std::nullopt);
    } else {
      sizes.push_back(entry.size);
      payload.emplace_back(entry, admitted(entry.relative, entry.size, entry.mtime, visit));
    }
    return false;
  });

  for_each_file(visit.pool, visit.purpose, sizes,
                [&](std::size_t i) { read(payload[i].first, payload[i].second); });
  return checker.finish();
}

BagContents read_bag_at(const std::string& path, const BagVisit& visit) {
  if (path != "-" && examine(path).kind == TreeEntry::Kind::folder) {
    return glance_at_folder(path) ? read_bag_folder(path, visit) : BagContents();
  }
  FileSource file(path, visit.limits.stalled_read);
  visit.budget.expect_stored(file.size().value_or(0));
  ObservedSource counted(file, [&](std::string_view bytes) { visit.budget.note_stored(bytes.size()); });
  BagContents contents = read_bag_archive(counted, visit);
  if (const auto& trouble = file.trouble(); trouble && trouble->status != Record::Status::stored) {
    throw base::Error(path, trouble->reason, trouble->remedy);
  }
  return contents;
}

std::optional<BagGlance> glance_at_archive(ByteSource& source, const std::string& name) {
  PeekedSource packed(source, magic_bytes);
  Decompressor decompressor(codec_of(packed.head()), packed);
  PeekedSource content(decompressor, magic_bytes);
  if (!is_archive(content.head())) return std::nullopt;

  // A bundle that was packed again may have its tag files last, but the search for them has to end.
  BoundedSource bounded(content, 4 * base::gib);
  ArchiveReader archive(bounded, false);
  TopFolder top;
  BagGlance glance;
  std::set<std::string, std::less<>> tags;
  const auto is_bundle = [&] {
    return has_bundle_tags([&](std::string_view tag) { return tags.contains(tag); });
  };
  while (const auto entry = archive.next()) {
    const std::optional<std::string> path = top.strip(entry->path);
    if (!path || !belongs_in_bag(*path)) break;
    if (path == tag::header) glance.info = parse_header(read_start(archive), name).value_or(BundleInfo());
    if (is_tag_file(*path)) {
      tags.insert(*path);
    } else if (!glance.first_file) {
      glance.first_file = artifact_at(*path);
      glance.first_file.value().mtime = entry->mtime;
    }
    if (glance.first_file && is_bundle()) break;
  }
  return is_bundle() ? std::optional(glance) : std::nullopt;
}

std::optional<BagGlance> glance_at_folder(const std::string& path) {
  const auto has = [&](std::string_view tag) {
    return examine(path + "/" + std::string(tag)).kind == TreeEntry::Kind::file;
  };
  if (!has_bundle_tags(has)) return std::nullopt;
  BagGlance glance;
  if (has(tag::header)) {
    FileSource header(path + "/" + std::string(tag::header), base::Limits{}.stalled_read);
    glance.info = parse_header(read_start(header), path).value_or(BundleInfo());
  }
  walk_tree(path, [&](const TreeEntry& entry) {
    if (!glance.first_file && entry.kind == TreeEntry::Kind::file) {
      glance.first_file = artifact_at(entry.relative);
      if (glance.first_file) glance.first_file->mtime = entry.mtime;
    }
    return !glance.first_file;
  });
  return glance;
}

}  // namespace gpuforensics::bundle
