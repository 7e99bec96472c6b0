// Values that a pattern of the policy finds within one line.
#include <algorithm>

#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/digitless.hpp"

namespace gpuforensics::redact {
namespace {

/// How far before its anchor a pattern's match may begin. It keeps a very long line linear.
constexpr std::size_t pattern_reach = 2048;

/// False if no line can match that differs from this one only in its digits. Most anchors lead to nothing, on
/// lines that a log prints again and again.
bool may_match(SearchMemory& memory, const ValuePattern& pattern, std::string_view line) {
  const auto [entry, is_new] =
      memory.may_match.try_emplace(base::Hash{}(std::pair(&pattern, scan::hash_without_digits(line))));
  if (is_new) entry.value() = pattern.with_any_digits.occurs_in(line);
  return entry->second;
}

/// Sets `found` to the groups of the match `whole`. They depend on its text and on the byte at either side.
void find_groups(SearchMemory& memory, const ValuePattern& pattern, std::string_view line,
                 std::string_view whole, std::vector<std::string_view>& found) {
  const auto begin = static_cast<std::size_t>(whole.data() - line.data());
  const auto [entry, is_new] = memory.groups.try_emplace(base::Hash{}(
      std::tuple(&pattern, whole, byte_at(line, begin - 1), byte_at(line, begin + whole.size()))));
  if (is_new) {
    pattern.regex.find(line, begin, found);
    for (const std::string_view group : found)
      entry.value().emplace_back(group.empty() ? 0 : group.data() - whole.data(), group.size());
  }
  found.clear();
  for (const auto& [offset, size] : entry->second) found.push_back(whole.substr(offset, size));
}

void accept_groups(SearchPass& search, const ValuePattern& pattern,
                   const std::vector<std::string_view>& found) {
  std::string owner;
  for (const ValuePattern::Group& group : pattern.groups) {
    if (group.is_owner && !found[group.number].empty()) owner = base::lower(found[group.number]);
  }
  const bool is_entry =
      std::any_of(pattern.groups.begin(), pattern.groups.end(),
                  [](const ValuePattern::Group& group) { return group.what == Class::journal; });
  for (const ValuePattern::Group& group : pattern.groups) {
    const std::string_view part = found[group.number];
    if (part.empty() || (pattern.starts_word && !starts_word(search.text, search.offset_of(found[0]))))
      continue;
    if (group.what == Class::journal) {
      if (!search.policy.anonymous.contains(owner)) search.add(Class::journal, part, owner);
      continue;
    }
    if (group.is_owner && !is_entry)
      search.add(Class::user, part, base::lower(part), ValueNotation::plain, Use::owner);
    accept_value(search, group.what, part, pattern.check);
  }
}

}  // namespace

std::size_t run_pattern(SearchPass& search, const ValuePattern& pattern, std::size_t at) {
  const std::size_t end = line_end(search.text, at - 1);
  const std::string_view line = search.slice(line_begin(search.text, at - 1, pattern_reach), end);
  if (!may_match(search.memory, pattern, line)) return end;
  std::vector<std::string_view> found;
  search.is_guessing = pattern.is_guess;
  for (std::size_t from = 0; const auto whole = pattern.regex.locate(line, from);) {
    find_groups(search.memory, pattern, line, *whole, found);
    accept_groups(search, pattern, found);
    from = std::max<std::size_t>(from + 1, whole->data() + whole->size() - line.data());
  }
  return end;
}

}  // namespace gpuforensics::redact
