#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/hash_map.hpp"
#include "io/artifact.hpp"

namespace gpuforensics::bundle {

/// `path` without empty and "." components.
std::string tidy_path(std::string_view path);

/// A relative path that stays below any folder it is joined to, and that BagIt, sha256sum and a terminal
/// all read alike. What cannot stay becomes "_". A safe name is returned unchanged.
std::string safe_name(std::string_view path);

/// Hands out names that can all exist in one file tree.
class NameSet {
 public:
  /// `name`, which must be safe; or, if that is taken, the like of "logs/a~2.log".
  std::string claim(std::string_view name);
  bool has_file(const std::string& name) const { return files_.contains(name); }

 private:
  bool has_folder(const std::string& name) const { return folders_.contains(base::Hash{}(name)); }
  std::string variant(const std::string& name, bool is_file);

  std::unordered_set<std::string> files_;
  /// Hashes, since a deep name has many long folders. A clash would only add a needless suffix.
  std::unordered_set<std::size_t> folders_;
  std::unordered_map<std::string, std::uint64_t> last_suffix_;
};

/// Hands out artifact names, which are unique although given files lie in a tree of their own.
class ArtifactNames {
 public:
  std::string claim(std::string_view name, Origin origin);

 private:
  NameSet files_;
  NameSet collected_;
};

}  // namespace gpuforensics::bundle
