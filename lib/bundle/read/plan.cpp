#include "bundle/read/plan.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "bundle/read/bag_reader.hpp"
#include "io/file_source.hpp"
#include "io/layout.hpp"
#include "io/names.hpp"
#include "io/records.hpp"
#include "io/tree.hpp"

namespace gpuforensics::bundle {
namespace {

namespace fs = std::filesystem;

fs::path absolute_path(const std::string& path) {
  std::error_code ignored;
  const fs::path normal = fs::absolute(path, ignored).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// Names several inputs from the folder that holds them all, which keeps hints such as "gpu07/dmesg.txt".
/// Inputs that share no folder keep only their own and its parent's name.
std::vector<std::string> names_apart(const std::vector<TreeEntry>& roots) {
  std::vector<fs::path> paths;
  paths.reserve(roots.size());
  for (const TreeEntry& root : roots) paths.push_back(absolute_path(root.path));
  fs::path common = paths.empty() ? fs::path() : paths.front().parent_path();
  for (const fs::path& path : paths) {
    while (common.has_relative_path() && !lies_within(path.parent_path(), common))
      common = common.parent_path();
  }
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const fs::path& path : paths) {
    names.push_back(common.has_relative_path() ? path.lexically_relative(common)
                                               : path.parent_path().filename() / path.filename());
  }
  return names;
}

/// Folders of source code, in which the text of every error message can be found.
bool is_code_folder(const TreeEntry& folder) {
  constexpr std::array<std::string_view, 6> names = {".git",          ".hg",           "__pycache__",
                                                     "site-packages", "dist-packages", "node_modules"};
  return base::has(names, base::base_name(folder.relative)) ||
         examine(folder.path + "/pyvenv.cfg").error == 0;
}

bool is_named_like_bundle(std::string_view name) {
  return base::contains(base::base_name(name), ".tar") || name.ends_with(".tgz") || name.ends_with(".tzst");
}

std::string stream_name(const std::string& path) {
  if (path == "-" || path == "/dev/stdin") return "stdin";
  return path.starts_with("/dev/fd/") || path.starts_with("/proc/") ? "pipe"
                                                                    : std::string(base::base_name(path));
}

class Planner {
 public:
  explicit Planner(const Input& input) : input_(input) {
    for (const std::string& path : input.excluded) excluded_.insert(examine(path).identity);
    excluded_.erase(TreeEntry().identity);
  }

  InputPlan plan() {
    std::vector<TreeEntry> roots;
    for (const std::string& path : input_.paths) {
      TreeEntry root = path == "-" ? TreeEntry{.path = path, .kind = TreeEntry::Kind::pipe} : examine(path);
      if (root.error != 0) throw base::system_error(path, "read it", root.error);
      if (!named_.insert(root.identity).second) continue;
      if (root.kind == TreeEntry::Kind::pipe || path == "/dev/stdin") {
        plan_.serial.push_back(
            {PlannedItem::Kind::stream, path == "/dev/stdin" ? "-" : path, stream_name(path), 0, true});
      } else if (root.kind == TreeEntry::Kind::special) {
        throw base::Error(path, "it is a device or socket, not a file", "Name a log, a folder or a bundle.");
      } else if (const auto glance = glance_at(root)) {
        plan_.serial.push_back(bundle_item(root, absolute_path(path).filename(), *glance));
      } else {
        roots.push_back(std::move(root));
      }
    }
    add_roots(roots);
    settle_found_bundles();
    return std::move(plan_);
  }

 private:
  using Identity = std::pair<std::uint64_t, std::uint64_t>;

  std::optional<BagGlance> glance_at(const TreeEntry& entry) const {
    if (entry.kind == TreeEntry::Kind::folder) return glance_at_folder(entry.path);
    if (entry.size == 0) return std::nullopt;
    FileSource file(entry.path, input_.limits.stalled_read);
    return glance_at_archive(file, entry.path);
  }

  static PlannedItem bundle_item(const TreeEntry& entry, std::string name, const BagGlance& glance) {
    const bool is_folder = entry.kind == TreeEntry::Kind::folder;
    return {is_folder ? PlannedItem::Kind::bundle_folder : PlannedItem::Kind::bundle_archive,
            entry.path,
            std::move(name),
            entry.size,
            true,
            only_job_in(glance.info)};
  }

  void add_roots(const std::vector<TreeEntry>& roots) {
    const std::vector<std::string> names = names_apart(roots);
    const bool alone = roots.size() == 1 && plan_.serial.empty();
    for (std::size_t i = 0; i < roots.size(); ++i) {
      if (roots[i].kind == TreeEntry::Kind::file) {
        add_file(roots[i], roots.size() == 1 ? absolute_path(roots[i].path).filename().string() : names[i],
                 true);
        continue;
      }
      const std::string prefix = alone ? "" : names[i] + "/";
      walk_tree(roots[i].path, [&](const TreeEntry& entry) { return visit(entry, prefix + entry.relative); });
    }
  }

  void add_file(const TreeEntry& entry, std::string name, bool named) {
    plan_.files.push_back({PlannedItem::Kind::file, entry.path, std::move(name), entry.size, named});
  }

  void skip(const std::string& name, std::string reason, std::string remedy = {}) {
    plan_.records.push_back(skipped_record(safe_name(name), std::move(reason)));
    plan_.records.back().remedy = std::move(remedy);
  }

  /// Returns whether to enter it.
  bool visit(const TreeEntry& entry, const std::string& name) {
    const bool is_folder = entry.kind == TreeEntry::Kind::folder;
    if (entry.error != 0) {
      const base::Error error = base::system_error("", "read it", entry.error);
      plan_.records.push_back({.name = safe_name(name),
                               .status = Record::Status::unreadable,
                               .reason = error.cause(),
                               .remedy = error.remedy()});
      return false;
    }
    // What was named is read in its own right.
    if (named_.contains(entry.identity) || excluded_.contains(entry.identity)) return false;
    if (base::base_name(name).starts_with('.') && name.ends_with(unfinished_suffix)) return false;
    if (!is_folder && ++entries_ > input_.limits.files) throw too_many_files(entry.path, input_.limits);

    if (entry.kind == TreeEntry::Kind::link) {
      skip_link(entry.path, name);
    } else if (!is_folder && entry.kind != TreeEntry::Kind::file) {
      skip(name, entry.kind == TreeEntry::Kind::pipe ? "it is a FIFO" : "it is a device or socket");
    } else if (auto glance = is_folder || is_named_like_bundle(name) ? glance_at(entry) : std::nullopt) {
      found_bundles_.emplace_back(bundle_item(entry, name, *glance), std::move(*glance));
    } else if (!is_folder) {
      add_file(entry, name, false);
    } else if (is_code_folder(entry)) {
      skip(name, "it is a folder of source code");
    } else {
      return true;
    }
    return false;
  }

  void skip_link(const std::string& path, const std::string& name) {
    const auto holds_target = [&](const std::string& root) { return leads_into(path, root); };
    if (examine(path).error != 0) {
      skip(name, "it is a link that leads nowhere");
    } else if (std::any_of(input_.paths.begin(), input_.paths.end(), holds_target)) {
      skip(name, "it is a link to what is read under its own name");
    } else {
      skip(name, "it is a link that leads out of the input",
           "Name it as an input of its own to have it read.");
    }
  }

  /// The same name may be another node's file, unless it is also in the same place or of the same age.
  bool is_loose_file(const Artifact& bundled) const {
    return std::any_of(plan_.files.begin(), plan_.files.end(), [&](const PlannedItem& file) {
      return base::base_name(file.name).size() == base::base_name(bundled.name).size() &&
             (safe_name(file.name) == bundled.name ||
              (safe_name(base::base_name(file.name)) == base::base_name(bundled.name) &&
               examine(file.path).mtime == bundled.mtime));
    });
  }

  /// A bundle is often left beside the logs that it was made from, and must not count them twice.
  void settle_found_bundles() {
    const bool has_raw =
        !plan_.files.empty() || std::any_of(found_bundles_.begin(), found_bundles_.end(),
                                            [](const auto& found) { return !found.second.info.sanitized; });
    for (auto& [item, glance] : found_bundles_) {
      const auto& first = glance.first_file;
      if (glance.info.sanitized && has_raw) {
        skip(item.name, "it is a sanitized bundle, whose aliases would mix with real names");
      } else if (first && is_loose_file(*first)) {
        skip(item.name, "it is a bundle of files that are read where they lie");
      } else {
        plan_.serial.push_back(std::move(item));
      }
    }
  }

  const Input& input_;
  InputPlan plan_;
  std::uint64_t entries_ = 0;
  std::set<Identity> named_;
  std::set<Identity> excluded_;
  std::vector<std::pair<PlannedItem, BagGlance>> found_bundles_;
};

}  // namespace

InputPlan plan_input(const Input& input) { return Planner(input).plan(); }

}  // namespace gpuforensics::bundle
