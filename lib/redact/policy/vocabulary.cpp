#include "redact/policy/vocabulary.hpp"

#include <algorithm>
#include <array>

#include "base/regex.hpp"
#include "base/text.hpp"
#include "redact/policy/match.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

constexpr std::size_t longest_listed_word = 48;
/// Pointers, bus ids and counters have at most 64 bits. A longer run of hex digits may be a key.
constexpr std::size_t longest_hex_number = 16;

constexpr unsigned bit_of(WordList list) { return 1U << static_cast<unsigned>(list); }

bool is_all(std::string_view text, bool (*accepts)(char)) { return std::ranges::all_of(text, accepts); }

bool is_hex_number(std::string_view run) {
  if (run.starts_with("0x") || run.starts_with("0X")) return is_all(run.substr(2), base::is_hex);
  // Letters alone can be a group of a PCI address, a MAC or an IPv6 address.
  constexpr std::size_t longest_group = 4;
  return is_all(run, base::is_hex) &&
         run.size() <= (is_all(run, base::is_alpha) ? longest_group : longest_hex_number);
}

/// As many sites number their logins and projects: "u40213". The start of a glog line, "W0304", is none.
bool is_numbered_account(std::string_view run) {
  constexpr std::size_t fewest_digits = 4;
  return run.size() > fewest_digits && base::is_alpha(run[0]) && is_all(run.substr(1), base::is_digit) &&
         !is_one_of(run[0], "IWEFV");
}

/// Where the word that starts at `at` ends, in letters such as "ncclCommInit" or "NCCLComm".
std::size_t hump_end(std::string_view letters, std::size_t at) {
  const std::size_t capitals = run_end(letters, at, base::is_upper);
  if (capitals - at > 1) return capitals == letters.size() ? capitals : capitals - 1;
  return run_end(letters, capitals, base::is_lower);
}

/// The first of `runs_in(text)` from `at` on, or "" after the last. It moves `at` past that.
std::string_view next_run(std::string_view text, std::size_t& at) {
  while (at < text.size()) {
    const std::size_t begin = at;
    while (at < text.size() &&
           (base::is_alnum(text[at]) || ((text[at] & 0x80) != 0 && symbol_size(text, at) == 0)))
      ++at;
    const std::string_view run = text.substr(begin, at - begin);
    if (run.empty()) {
      at += std::max<std::size_t>(symbol_size(text, at), 1);
    } else if (run.size() != tag_size || !is_keyed_tag(text.substr(0, begin), run)) {
      return run;
    }
  }
  return {};
}

}  // namespace

std::size_t symbol_size(std::string_view text, std::size_t at) {
  const auto byte = [&](std::size_t offset) {
    return static_cast<unsigned char>(byte_at(text, at + offset));
  };
  if (byte(0) < 0xc2 || byte(1) < 0x80) return 0;
  if (byte(0) == 0xc2 || (byte(0) == 0xc3 && byte(1) == 0x97)) return 2;  // Latin-1's signs, and times
  if (byte(2) < 0x80) return 0;
  if (byte(0) == 0xe2 || (byte(0) == 0xef && (byte(1) == 0xb8 || byte(1) == 0xbb))) return 3;
  return byte(0) == 0xf0 && byte(1) == 0x9f && byte(3) >= 0x80 ? 4 : 0;  // emoji
}

std::vector<std::string_view> runs_in(std::string_view text) {
  std::vector<std::string_view> runs;
  std::size_t at = 0;
  for (std::string_view run = next_run(text, at); !run.empty(); run = next_run(text, at)) runs.push_back(run);
  return runs;
}

bool is_digest(std::string_view text) {
  static const base::Regex digest("(?i)[0-9a-f]{12,}|[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}");
  return text.size() >= 12 && base::is_hex(text.front()) && digest.matches(text);
}

void Vocabulary::add(WordList list, std::string_view word) {
  lists_[base::lower(word)] |= bit_of(list);
  for (const std::string_view run : runs_in(word)) lists_[base::lower(run)] |= bit_of(WordList::general);
}

void Vocabulary::allow(std::string_view value) {
  for (const std::string_view run : runs_in(value)) add(WordList::folder, run);
}

unsigned Vocabulary::lists_of(std::string_view word) const {
  if (word.size() > longest_listed_word) return 0;
  std::array<char, longest_listed_word> folded{};
  std::ranges::transform(word, folded.begin(), base::to_lower);
  const auto found = lists_.find(std::string_view(folded.data(), word.size()));
  return found == lists_.end() ? 0 : found->second;
}

bool Vocabulary::lists(WordList list, std::string_view word) const {
  return (lists_of(word) & bit_of(list)) != 0;
}

unsigned Vocabulary::lists_of_stem(std::string_view word) const {
  if (const unsigned lists = lists_of(word); lists != 0 || word.size() > longest_listed_word) return lists;
  constexpr std::size_t shortest_stem = 3;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> endings{{{"s", ""},
                                                                                   {"es", ""},
                                                                                   {"ies", "y"},
                                                                                   {"ed", ""},
                                                                                   {"ed", "e"},
                                                                                   {"ied", "y"},
                                                                                   {"ing", ""},
                                                                                   {"ing", "e"},
                                                                                   {"ly", ""},
                                                                                   {"able", ""},
                                                                                   {"able", "e"},
                                                                                   {"ion", "e"},
                                                                                   {"ation", "e"}}};
  const std::string folded = base::lower(word);
  for (const auto& [ending, instead] : endings) {
    if (!folded.ends_with(ending.back()) || !folded.ends_with(ending) ||
        folded.size() + instead.size() < ending.size() + shortest_stem)
      continue;
    std::string stem = folded.substr(0, folded.size() - ending.size()) + std::string(instead);
    if (const unsigned lists = lists_of(stem); lists != 0) return lists;
    if (stem.size() <= shortest_stem || stem.back() != stem[stem.size() - 2]) continue;
    stem.pop_back();  // "skipped"
    if (const unsigned lists = lists_of(stem); lists != 0) return lists;
  }
  for (const std::string_view start : {"un", "re", "pre", "non", "sub", "multi", "auto", "lib", "nv"}) {
    if (!folded.starts_with(start.front()) || !folded.starts_with(start) ||
        folded.size() <= start.size() + shortest_stem)
      continue;
    if (const unsigned lists = lists_of_stem(word.substr(start.size())); lists != 0) return lists;
  }
  return 0;
}

Vocabulary::RunLists Vocabulary::lists_of_run(std::string_view run) const {
  if (is_all(run, base::is_digit)) return {};
  if (const unsigned lists = lists_of(run); lists != 0) return {lists};
  if (is_hex_number(run)) return {};
  if (!is_all(run, base::is_alnum) || is_numbered_account(run)) return {0, false};
  RunLists result;
  int single_letters = 0;  // as in "8x7b". A generated token has many.
  for (std::size_t at = 0; at < run.size();) {
    const std::size_t begin = run_end(run, at, base::is_digit);
    at = run_end(run, begin, base::is_alpha);
    const std::string_view letters = run.substr(begin, at - begin);
    const unsigned whole = lists_of_stem(letters);
    result.lists |= whole;
    for (std::size_t hump = 0, end = 0; whole == 0 && hump < letters.size(); hump = end) {
      end = hump_end(letters, hump);
      const unsigned lists = lists_of_stem(letters.substr(hump, end - hump));
      result.lists |= lists;
      if (lists == 0 && (end - hump > 1 || ++single_letters > 2)) result.is_public = false;
    }
  }
  return result;
}

Vocabulary::RunLists Vocabulary::lists_of_text(std::string_view text) const {
  RunLists all;
  std::size_t at = 0;
  for (std::string_view run = next_run(text, at); !run.empty(); run = next_run(text, at)) {
    const RunLists own = lists_of_run(run);
    all = {all.lists | own.lists, all.is_public && own.is_public};
  }
  return all;
}

Vocabulary::Standing Vocabulary::standing_of(std::string_view text) const {
  const RunLists found = lists_of_text(text);
  return {found.is_public, (found.lists & bit_of(WordList::job)) != 0};
}

bool Vocabulary::is_public(std::string_view text) const {
  std::size_t at = 0;
  for (std::string_view run = next_run(text, at); !run.empty(); run = next_run(text, at)) {
    if (!lists_of_run(run).is_public) return false;
  }
  return true;
}

bool Vocabulary::has_job_word(std::string_view text) const { return standing_of(text).has_job_word; }

bool Vocabulary::is_made_of(std::string_view name, unsigned lists) const {
  // Numbers, with the letters of a version, a size or a date: "v0", "8x7b", "A22B", "14T02".
  static const base::Regex number(R"((?i)[va]?\d{1,3}(?:x\d+)?[bmkge]?|\d+(?:t\d+z?)?|[a-z])");
  return std::ranges::all_of(runs_in(name), [&](std::string_view run) {
    const std::string_view stem = run.substr(0, run.find_last_not_of("0123456789") + 1);
    return stem.empty() || ((lists_of(run) | lists_of(stem)) & lists) != 0 || number.matches(run);
  });
}

bool Vocabulary::is_public_folder(std::string_view name) const {
  constexpr unsigned named = bit_of(WordList::folder) | bit_of(WordList::package) | bit_of(WordList::owner);
  static const base::Regex numbered_account(R"((?i)(?:projects?|users?|home|scratch|work)[-_]?\d{4,})");
  if ((lists_of(name) & named) != 0 || is_digest(name)) return true;
  return (is_made_of(name, named) && !numbered_account.matches(name)) || is_public_model(name);
}

bool Vocabulary::is_public_model(std::string_view name) const {
  const std::vector<std::string_view> runs = runs_in(name);
  const auto names_family = [&](std::string_view run) {
    return lists(WordList::model_family, run.substr(0, run_end(run, 0, base::is_alpha))) ||
           lists(WordList::model_family, run);
  };
  return std::ranges::any_of(runs, names_family) &&
         is_made_of(name, bit_of(WordList::model_family) | bit_of(WordList::model_variant));
}

}  // namespace gpuforensics::redact
