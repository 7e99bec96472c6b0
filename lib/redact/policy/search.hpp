#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "redact/policy/match.hpp"
#include "redact/policy/policy.hpp"

// The parts of the Finder. Each `find_` function is called at `at`, the end of one of its anchors, and
// returns the offset up to which further anchors of its own can be skipped.
namespace gpuforensics::redact {

class Finder;

/// Answers that are slow to work out and that a log asks for again and again, each by a hash of all that it
/// depends on. They only save time, so a later pass may have them or not.
struct SearchMemory {
  /// Parts of a text, each as its offset and its size.
  using Places = std::vector<std::pair<std::size_t, std::size_t>>;

  base::HashMap<std::uint64_t, const KeyRule*> rule_of_key;
  /// What separates the columns if a wording is a table's heading, and otherwise NUL.
  base::HashMap<std::uint64_t, char> separators;
  /// The groups of a pattern's matches in a wording, one match after another. Nothing if its digits decide.
  base::HashMap<std::uint64_t, std::optional<Places>> in_wording;
  /// The groups of one match.
  base::HashMap<std::uint64_t, Places> groups;
  /// What `accept_value` added, with offsets from the value's start.
  base::HashMap<std::uint64_t, std::vector<Match>> accepted;

  std::size_t size() const {
    return rule_of_key.size() + separators.size() + in_wording.size() + groups.size() + accepted.size();
  }
};

/// One pass over one piece of text. Every `part` below is a view into `text`.
struct SearchPass {
  const Finder& finder;
  const Policy& policy;
  std::string_view text;
  const FileType& type;
  SearchMemory memory;
  std::vector<Match> matches;
  base::HashSet<std::string_view> nccl_hosts;
  base::HashSet<std::string_view> folders;
  std::size_t members_end = 0;  // of the last mapping of secrets, which those nested in it need not repeat
  bool is_guessing = false;     // what is added now is a guess

  std::size_t offset_of(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text.data());
  }
  std::string_view slice(std::size_t begin, std::size_t end) const { return text.substr(begin, end - begin); }

  void add(Class what, std::string_view part, std::string value = {},
           ValueNotation form = ValueNotation::plain, Use use = Use::replace) {
    matches.push_back(
        {offset_of(part), offset_of(part) + part.size(), what, form, use, std::move(value), is_guessing});
  }
};

/// Takes what a rule found, if it passes `check` and can be a value of that class. It may be several values,
/// as a host and its domain are.
void accept_value(SearchPass& search, Class what, std::string_view part, ValueCheck check = ValueCheck::any,
                  ValueNotation form = ValueNotation::plain);
void accept_hosts(SearchPass& search, std::string_view part, ValueCheck check);
void accept_domain(SearchPass& search, std::string_view part);

/// Null if nothing that is given to `key` need be replaced.
const KeyRule* rule_for(SearchPass& search, std::string_view key);

std::size_t run_pattern(SearchPass& search, const ValuePattern& pattern, std::size_t at);
std::size_t find_keyed_value(SearchPass& search, std::size_t at);
std::size_t find_table(SearchPass& search, std::size_t at);
std::size_t find_ipv4(SearchPass& search, std::size_t at);
std::size_t find_dashed_ipv4(SearchPass& search, std::size_t at);
std::size_t find_hex_groups(SearchPass& search, std::size_t at);
std::size_t find_nccl_gid(SearchPass& search, std::size_t at);
std::size_t find_nccl_host(SearchPass& search, std::size_t at);
std::size_t find_domain_name(SearchPass& search, std::size_t at);
std::size_t find_hostlist(SearchPass& search, std::size_t at);
std::size_t find_folders(SearchPass& search, std::size_t at);
std::size_t find_token_ids(SearchPass& search, std::size_t at);
std::size_t find_private_key(SearchPass& search, std::size_t at);
std::size_t find_unmarked_key(SearchPass& search, std::size_t at);
std::size_t find_across_fragments(SearchPass& search, std::size_t at);
std::size_t find_unreadable_line(SearchPass& search, std::size_t at);
std::size_t find_variable_lines(SearchPass& search, std::size_t at);
std::size_t find_variable_items(SearchPass& search, std::size_t at);

/// A version, a measurement, a hex number or an exception's name, which no guess may turn into an alias.
bool is_plain_evidence(std::string_view text);

/// For text from the middle of a file whose first line is `heading`, which may be a table's.
void continue_table(SearchPass& search, std::string_view heading);
/// For a file that is all environment or configuration.
void cut_to_relevant_keys(SearchPass& search);

/// Where the hostlist expression that `at` is in or just before ends.
std::size_t hostlist_end(std::string_view text, std::size_t at);

/// How far a learned value is replaced beyond the places whose context gave it away.
enum class Spread {
  nowhere,     // too short or too common
  component,   // of a path
  exact_word,  // gpu1 is a host, but GPU1 is not
  word,        // in any case
  anywhere     // inside longer words too
};
Spread spread_of(const Policy& policy, Class what, std::string_view value);

}  // namespace gpuforensics::redact
