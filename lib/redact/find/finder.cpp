#include "redact/find/finder.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/collections.hpp"
#include "redact/find/shapes.hpp"
#include "redact/policy/anchors.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

std::size_t find_alias(SearchPass& search, std::size_t at) {
  const std::size_t end = run_end(search.text, at, base::is_digit);
  const std::string_view alias = search.slice(run_begin(search.text, at - 1, base::is_upper), end);
  if (const auto what = class_of_alias(alias))
    search.add(*what, alias, std::string(alias), ValueNotation::plain, Use::reserve);
  return end;
}

/// Part of a secret must not be learned as an identity, which the alias map would then hold in the clear.
void give_way_to_secrets(std::vector<Match>& matches) {
  std::vector<std::pair<std::size_t, std::size_t>> secrets;  // begin, and the furthest end so far
  for (const Match& match : matches) {
    if (match.what != Class::secret || match.use != Use::replace) continue;
    secrets.emplace_back(match.begin, std::max(match.end, secrets.empty() ? 0 : secrets.back().second));
  }
  std::erase_if(matches, [&](const Match& match) {
    if (match.what == Class::secret || is_mask(match.what)) return false;
    const auto after = std::lower_bound(secrets.begin(), secrets.end(), std::pair(match.end, std::size_t{0}));
    return after != secrets.begin() && std::prev(after)->second > match.begin;
  });
}

/// A variable whose whole value has an alias stays, since it can matter that it was set.
void keep_aliased_variables(std::vector<Match>& matches, std::string_view text) {
  std::vector<std::pair<std::size_t, std::size_t>> aliased;
  for (const Match& match : matches) {
    if (!is_mask(match.what) && match.use == Use::replace) aliased.emplace_back(match.begin, match.end);
  }
  std::erase_if(matches, [&](const Match& match) {
    if (match.what != Class::environment) return false;
    const std::size_t equals = text.substr(match.begin, match.end - match.begin).find('=');
    return equals != std::string_view::npos &&
           std::binary_search(aliased.begin(), aliased.end(), std::pair(match.begin + equals + 1, match.end));
  });
}

/// In the order of Shape.
constexpr std::array shape_finders{find_ipv4, find_hex_groups, find_hostlist, find_token_ids,
                                   find_unreadable_line};

std::vector<std::string> suffix_anchors(const Policy& policy) {
  std::vector<std::string> anchors;
  for (const WordSet* suffixes : {&policy.domain_suffixes, &policy.weak_domain_suffixes}) {
    for (const std::string& suffix : *suffixes) anchors.push_back("." + suffix);
  }
  return anchors;
}

}  // namespace

Finder::Finder(const Policy& policy) : policy_(policy) {
  for (const auto finder : shape_finders) add({.find = finder}, {});
  for (const ValuePattern& pattern : policy.patterns)
    add({.pattern = &pattern}, pattern.anchors, pattern.any_case);
  add({.find = find_keyed_value}, policy.key_anchors, true);
  add({.find = find_table},
      {"user", "account", "serial", "nodelist", "hostname", "namespace", "password", "secret", ",node,",
       ",host,", "|node|", "  node ", "uuid", "jobname", "partition", "|qos"},
      true);
  add({.find = find_domain_name}, suffix_anchors(policy), true);
  add({.find = find_dashed_ipv4}, {"ip-", "ec2-"}, true);
  add({.find = find_nccl_gid}, {"GID "});
  add({.find = find_nccl_host}, expand_anchor(" NCCL (INFO|WARN|TRAC|CALL)").value());
  add({.find = find_folders}, expand_anchor("[ \"'=(]/[a-z]").value());
  add({.find = find_private_key},
      expand_anchor("PRIVATE( |%20|\\+)KEY|(BEGIN|END) CERTIFICATE|Private-Lines:").value());
  add({.find = find_unmarked_key}, {"MII", "b3BlbnNzaC1rZXk"});
  add({.find = find_across_fragments}, {" stdout P ", " stderr P ", R"(","stream":"std)"});
  const std::string in_any_dump =
      "(PATH|HOME|PWD|SHLVL|SHELL|LANG|USER|HOSTNAME|_DEVICES|_JOB_ID|NCCL_DEBUG|WORLD_SIZE|MASTER_ADDR)";
  add({.find = find_variable_lines}, expand_anchor(in_any_dump + "=").value());
  add({.find = find_variable_items}, expand_anchor(in_any_dump + "[=\"']").value());
  add({.find = find_alias},
      expand_anchor("(TOKEN|HOST|USER|DOMAIN|BUCKET|ACCOUNT|DATASET|NAME|WORD)_").value());

  std::vector<scan::Literal> literals;
  for (const auto& [literal, actions] : actions_by_anchor_) {
    literals.push_back(literal);
    actions_of_literal_.push_back(&actions);
  }
  literals_ = std::make_unique<scan::Scanner>(literals);
}

void Finder::add(Action action, const std::vector<std::string>& anchors, bool any_case) {
  for (const std::string& anchor : anchors) actions_by_anchor_[{anchor, any_case}].push_back(actions_.size());
  actions_.push_back(action);
}

SearchMemory Finder::borrow_memory() const {
  const std::lock_guard lock(mutex_);
  if (spare_memories_.empty()) return {};
  SearchMemory memory = std::move(spare_memories_.back());
  spare_memories_.pop_back();
  return memory;
}

void Finder::give_back(SearchMemory memory) const {
  // A few megabytes. A log with more is free text, whose lines do not come again.
  constexpr std::size_t most_remembered = 50'000;
  if (memory.size() > most_remembered) return;
  const std::lock_guard lock(mutex_);
  spare_memories_.push_back(std::move(memory));
}

std::vector<Match> Finder::find(std::string_view text, const FileType& type,
                                std::string_view first_line) const {
  SearchPass search{*this, policy_, text, type, borrow_memory()};
  std::vector<std::size_t> done(actions_.size());
  const auto act = [&](std::size_t index, std::size_t at) {
    if (at <= done[index]) return;
    const Action& action = actions_[index];
    search.is_guessing = false;
    done[index] =
        action.pattern != nullptr ? run_pattern(search, *action.pattern, at) : action.find(search, at);
  };
  literals_->scan(text, [&](std::size_t literal, std::size_t end) {
    for (const std::size_t index : *actions_of_literal_[literal]) act(index, end);
    return true;
  });
  for (const auto& [shape, end] : find_shapes(text)) act(static_cast<std::size_t>(shape), end);
  search.is_guessing = false;
  continue_table(search, first_line);
  cut_to_relevant_keys(search);
  give_back(std::move(search.memory));

  std::vector<Match> matches = std::move(search.matches);
  const auto order = [](const Match& match) {
    return std::tie(match.begin, match.end, match.what, match.use, match.form, match.value, match.is_guess);
  };
  std::sort(matches.begin(), matches.end(),
            [&](const Match& a, const Match& b) { return order(a) < order(b); });
  matches.erase(std::unique(matches.begin(), matches.end(),
                            [&](const Match& a, const Match& b) { return order(a) == order(b); }),
                matches.end());
  give_way_to_secrets(matches);
  keep_aliased_variables(matches, text);
  return matches;
}

}  // namespace gpuforensics::redact
