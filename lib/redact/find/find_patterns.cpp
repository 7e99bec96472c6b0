// Values that a pattern of the policy finds within one line.
#include <algorithm>

#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/digitless.hpp"

namespace gpuforensics::redact {
namespace {

/// How far before its anchor a pattern's match may begin. It keeps a very long line linear.
constexpr std::size_t pattern_reach = 2048;

using Places = SearchMemory::Places;

/// The groups of the match `whole`, within it. They depend on its text and on the byte at either side.
const Places& groups_of(SearchMemory& memory, const ValuePattern& pattern, std::string_view line,
                        std::string_view whole) {
  const auto begin = static_cast<std::size_t>(whole.data() - line.data());
  const auto [entry, is_new] = memory.groups.try_emplace(base::Hash{}(
      std::tuple(&pattern, whole, byte_at(line, begin - 1), byte_at(line, begin + whole.size()))));
  if (std::vector<std::string_view> found; is_new && pattern.regex.find(line, begin, found)) {
    for (const std::string_view group : found)
      entry.value().emplace_back(group.empty() ? 0 : group.data() - whole.data(), group.size());
  }
  return entry->second;
}

/// The groups of each match in turn.
Places find_matches(SearchMemory& memory, const ValuePattern& pattern, std::string_view line) {
  Places places;
  for (std::size_t from = 0; const auto whole = pattern.regex.locate(line, from);) {
    const auto begin = static_cast<std::size_t>(whole->data() - line.data());
    for (const auto& [offset, size] : groups_of(memory, pattern, line, *whole))
      places.emplace_back(begin + offset, size);
    from = std::max(from + 1, begin + whole->size());
  }
  return places;
}

/// The matches of every line that differs from this one only in its digits, unless those decide.
const std::optional<Places>& matches_in_wording(SearchMemory& memory, const ValuePattern& pattern,
                                                std::string_view line) {
  const auto [entry, is_new] =
      memory.in_wording.try_emplace(base::Hash{}(std::pair(&pattern, scan::hash_without_digits(line))));
  if (is_new && !pattern.with_any_digits) entry.value() = find_matches(memory, pattern, line);
  if (is_new && pattern.with_any_digits && !pattern.with_any_digits->occurs_in(line)) entry.value().emplace();
  return entry->second;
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
  const std::optional<Places>& known = matches_in_wording(search.memory, pattern, line);
  if (known && known->empty()) return end;
  search.is_guessing = pattern.is_guess;
  std::vector<std::string_view> found;
  found.reserve(pattern.group_count);
  const Places own = known ? Places() : find_matches(search.memory, pattern, line);
  for (const auto& [offset, size] : known ? *known : own) {
    found.push_back(line.substr(offset, size));
    if (found.size() < pattern.group_count) continue;
    accept_groups(search, pattern, found);
    found.clear();
  }
  return end;
}

}  // namespace gpuforensics::redact
