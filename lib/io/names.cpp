#include "io/names.hpp"

#include <algorithm>
#include <vector>

#include "base/sha256.hpp"
#include "base/text.hpp"

namespace gpuforensics::bundle {
namespace {

// File systems allow 255 and 4096, which leaves room for a suffix and for the folders above.
constexpr std::size_t longest_component = 240;
constexpr std::size_t longest_name = 2048;
constexpr std::size_t deepest_name = 64;

/// Keeps long names apart once they are cut.
std::string short_digest(std::string_view text) { return base::sha256_hex(text).substr(0, 16); }

/// Keeps the end, which has the extension.
std::string abridged(const std::string& text) {
  if (text.size() <= longest_component) return text;
  std::size_t start = text.size() - longest_component / 2;
  while ((static_cast<unsigned char>(text[start]) & 0xc0) == 0x80) ++start;
  return short_digest(text) + "~" + text.substr(start);
}

std::string safe_component(std::string_view component) {
  if (component == "..") return "__";
  std::string text(component);
  std::replace_if(
      text.begin(), text.end(),
      [](char c) { return c == '%' || c == '\\' || static_cast<unsigned char>(c) < ' '; }, '_');
  text = base::replace_all(base::printable(text), "\xef\xbf\xbd", "_");
  // BagIt readers strip a manifest's lines.
  if (text.ends_with(' ')) text.back() = '_';
  return abridged(text);
}

}  // namespace

std::string tidy_path(std::string_view path) {
  std::string tidy;
  for (const std::string_view component : base::split(path, '/')) {
    if (component.empty() || component == ".") continue;
    if (!tidy.empty()) tidy += '/';
    tidy += component;
  }
  return tidy;
}

std::string safe_name(std::string_view path) {
  const std::string tidy = tidy_path(path);
  if (tidy.empty()) return "unnamed";
  std::vector<std::string> components;
  for (const std::string_view component : base::split(tidy, '/')) {
    components.push_back(safe_component(component));
  }
  std::string name = base::join(components, "/");
  if (components.size() <= deepest_name && name.size() <= longest_name) return name;
  return short_digest(name) + "/" + components.back();
}

/// A folder that gives way to a file always gets the same name, so that its content stays together.
std::string NameSet::variant(const std::string& name, bool is_file) {
  const std::size_t leaf = name.size() - base::base_name(name).size();
  const std::size_t split = is_file ? std::min(name.find('.', leaf + 1), name.size()) : name.size();
  std::uint64_t folder_suffix = 0;
  std::uint64_t& suffix = is_file ? last_suffix_[name] : folder_suffix;
  for (suffix = std::max<std::uint64_t>(suffix, 2);; ++suffix) {
    std::string candidate = name.substr(0, split) + "~" + std::to_string(suffix) + name.substr(split);
    if (!files_.contains(candidate) && !(is_file && has_folder(candidate))) return candidate;
  }
}

std::string NameSet::claim(std::string_view name) {
  std::string claimed;
  for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
    claimed += name.substr(0, slash);
    if (files_.contains(claimed)) claimed = variant(claimed, false);
    folders_.insert(base::Hash{}(claimed));
    claimed += '/';
    name.remove_prefix(slash + 1);
  }
  claimed += name;
  if (files_.contains(claimed) || has_folder(claimed)) claimed = variant(claimed, true);
  files_.insert(claimed);
  return claimed;
}

std::string ArtifactNames::claim(std::string_view name, Origin origin) {
  NameSet& own = origin == Origin::file ? files_ : collected_;
  const NameSet& other = origin == Origin::file ? collected_ : files_;
  for (;;) {
    if (std::string claimed = own.claim(name); !other.has_file(claimed)) return claimed;
  }
}

}  // namespace gpuforensics::bundle
