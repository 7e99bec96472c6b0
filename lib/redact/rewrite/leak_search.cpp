#include "redact/rewrite/leak_search.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

constexpr std::size_t shortest_substring = 8;
constexpr std::size_t shortest_word = 4;
/// The start of a long key is as telling as all of it.
constexpr std::size_t longest_needle = 200;

/// Whether `value` cannot be told from ordinary text.
bool is_ordinary(const Policy& policy, Class what, const std::string& value) {
  if (what == Class::word || what == Class::address) return false;
  const std::string folded = base::lower(value);
  if (policy.common.contains(folded) || policy.anonymous.contains(folded)) return true;
  if (value.find_first_not_of("0123456789") == std::string::npos || base::parse_double(value))
    return value.size() < shortest_substring;
  if (what == Class::secret) {
    constexpr std::size_t longest_version = 11;
    const bool is_like_a_version =
        value.size() <= longest_version && (value.starts_with("0x") || base::contains(value, "."));
    if (value.size() < shortest_word || is_like_a_version) return true;
  }
  const bool is_identifier = std::ranges::all_of(value, [](char c) { return base::is_alpha(c) || c == '_'; });
  return (is_identifier || what == Class::name || what == Class::dataset) &&
         policy.vocabulary.is_public(value);
}

/// A hardware identifier is learned as bare hex digits, and is mostly written with marks between them.
std::vector<std::string> plain_spellings(Class what, const std::string& value) {
  std::vector<std::string> spellings{value};
  if (what != Class::mac && what != Class::guid && what != Class::uuid) return spellings;
  if (what != Class::uuid && value.starts_with("000000")) return {};  // too like any other small number
  std::string& marked = spellings.emplace_back();
  for (std::size_t at = 0; at < value.size(); at += 2) {
    if (what != Class::uuid && at > 0) marked += ':';
    if (what == Class::uuid && at >= 8 && at <= 20 && at % 4 == 0) marked += '-';
    marked += value.substr(at, 2);
  }
  return spellings;
}

/// Whether the text at `at` lies in one of the bundle's own aliases or markers, as a word of --also may.
bool is_in_label(std::string_view text, std::size_t at) {
  for (std::size_t i = 0; i < class_count; ++i) {
    const std::string_view label = label_of(static_cast<Class>(i));
    for (std::size_t back = 0; back < label.size() && back <= at; ++back) {
      if (text.substr(at - back).starts_with(label)) return true;
    }
  }
  return false;
}

}  // namespace

LeakSearch::LeakSearch(const LearnedValues& knowledge, const Policy& policy, const Aliases& aliases) {
  std::vector<scan::Literal> literals;
  for (std::size_t i = 0; i <= index_of(Class::serial); ++i) {
    const auto what = static_cast<Class>(i);
    for (const auto& [value, seen] : knowledge.values(what)) {
      if (seen.is_guess || policy.keeps(what, value) || is_ordinary(policy, what, value) ||
          aliases.is_alias(value))
        continue;
      const bool is_hardware = what == Class::mac || what == Class::guid || what == Class::uuid;
      // "gpu1" is a host, but "GPU1" is a device and "gpu10" another host.
      const bool is_plain =
          !is_hardware && what != Class::word && policy.vocabulary.is_public(value) && !is_digest(value);
      const std::size_t shortest = what == Class::host   ? shortest_word + 1
                                   : what == Class::word ? 0
                                                         : shortest_word;
      const bool is_number = value.find_first_not_of("0123456789") == std::string::npos && !is_hardware;
      const Scope scope = value.size() < shortest                                      ? Scope::component
                          : is_plain || is_number || value.size() < shortest_substring ? Scope::word
                                                                                       : Scope::anywhere;
      if (value.size() < 2) continue;
      for (std::string& spelling : plain_spellings(what, is_plain && is_name(what) ? seen.spelling : value)) {
        spelling.resize(std::min(spelling.size(), longest_needle));
        if (spelling.empty()) continue;
        needles_.push_back({{what, value}, scope, spelling.size()});
        literals.push_back({std::move(spelling), !is_plain && scope != Scope::component});
      }
    }
  }
  if (!literals.empty()) scanner_ = std::make_unique<scan::Scanner>(literals);
}

bool LeakSearch::is_in_scope(const Needle& needle, std::string_view text, std::size_t begin) {
  const char before = byte_at(text, begin - 1);
  const char after = byte_at(text, begin + needle.size);
  if (needle.scope == Scope::component) return before == '/' && after == '/';
  const Class what = needle.leak.what;
  if (what == Class::address && base::contains(needle.leak.value, ":") && after == ':') return false;
  if (needle.scope == Scope::word) return !base::is_alnum(before) && !base::is_alnum(after);
  // With one more digit it is another host or address.
  const bool is_longer = base::is_digit(text[begin + needle.size - 1]) && base::is_digit(after);
  return !is_longer || (what != Class::host && what != Class::address);
}

std::optional<LeakSearch::Leak> LeakSearch::find(std::string_view text, std::size_t begin,
                                                 std::size_t end) const {
  std::optional<Leak> leak;
  if (!scanner_) return leak;
  scanner_->scan(text, [&](std::size_t index, std::size_t after) {
    const Needle& needle = needles_[index];
    const std::size_t at = after - needle.size;
    if (at >= begin && at < end && is_in_scope(needle, text, at) &&
        !(needle.leak.what == Class::word && is_in_label(text, at)))
      leak = needle.leak;
    return !leak;
  });
  return leak;
}

}  // namespace gpuforensics::redact
