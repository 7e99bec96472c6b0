#include "assess/drift.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/stack.hpp"
#include "base/error.hpp"

namespace gpuforensics::assess {
namespace {

/// Nodes that agree on one key.
struct ValueGroup {
  StackValue value;
  std::vector<std::string> hosts;
};

/// One key over the nodes of a run.
struct KeyOverNodes {
  std::vector<ValueGroup> groups;  // the largest first
  std::vector<std::string> unknown;
};

/// Each key of the stacks, with the listing that shows it.
std::map<StackKey, std::string> keys_of(std::initializer_list<const Stack*> stacks) {
  std::map<StackKey, std::string> keys;
  for (const Stack* stack : stacks) {
    for (const auto& node : *stack) {
      for (const auto& [key, value] : node.second.values) {
        if (std::string& listing = keys[key]; listing.empty()) listing = value.listing;
      }
    }
  }
  return keys;
}

KeyOverNodes spread_of(const Stack& stack, const StackKey& key, const std::string& listing) {
  const bool is_anywhere = std::any_of(stack.begin(), stack.end(),
                                       [&](const auto& node) { return node.second.values.contains(key); });
  const StackValue absent;
  KeyOverNodes spread;
  for (const auto& [host, node] : stack) {
    const StackValue* value = base::lookup(node.values, key);
    if (value == nullptr && node.listings.contains(listing) && !(listing == logged_variables && is_anywhere))
      value = &absent;
    if (value == nullptr) {
      if (!host.empty()) spread.unknown.push_back(host);
      continue;
    }
    const auto group = std::find_if(spread.groups.begin(), spread.groups.end(),
                                    [&](const ValueGroup& known) { return agree(key, known.value, *value); });
    (group != spread.groups.end() ? *group : spread.groups.emplace_back(ValueGroup{*value}))
        .hosts.push_back(host);
  }
  std::stable_sort(spread.groups.begin(), spread.groups.end(),
                   [](const auto& a, const auto& b) { return a.hosts.size() > b.hosts.size(); });
  return spread;
}

std::vector<std::string> shown_hosts(const std::vector<std::string>& keys) {
  std::vector<std::string> hosts;
  for (const std::string& key : keys) {
    if (!key.empty()) hosts.push_back(shown_host(key));
  }
  return hosts;
}

/// Builds a Drift key by key.
class DriftBuilder {
 public:
  DriftBuilder(Drift::Baseline baseline, const NodeEvidence& input)
      : drift_{baseline, shown_hosts(input.hosts)} {}

  void add_difference(const StackKey& key, const ValueGroup& expected, const ValueGroup& found,
                      bool even_split = false) {
    drift_.differences.push_back({key.first, key.second, expected.value.text(), found.value.text(),
                                  shown_hosts(found.hosts), shown_hosts(expected.hosts), found.value.source,
                                  even_split});
  }

  /// Call after the key's differences, if it was compared.
  void add_compared(const StackKey& key, const KeyOverNodes& spread) {
    const auto& differences = drift_.differences;
    if (differences.empty() || StackKey(differences.back().section, differences.back().name) != key) {
      drift_.unchanged.push_back({key.first, key.second, spread.groups.front().value.text()});
    }
    if (!spread.unknown.empty()) add_gap(key, false, shown_hosts(spread.unknown));
  }

  void add_gap(const StackKey& key, bool in_baseline, std::vector<std::string> hosts = {}) {
    gaps_[{key.first, in_baseline, std::move(hosts)}].push_back(key.second);
  }

  Drift finish(const std::map<StackKey, std::string>& keys, std::string inconclusive) {
    for (const Section section : all_sections) {
      const auto first = keys.lower_bound({section, ""});
      const bool is_empty = first == keys.end() || first->first.first != section;
      if (is_empty && drift_.baseline != Drift::Baseline::lock) gaps_[{section, false, {}}];
    }
    for (const auto& [gap, names] : gaps_)
      drift_.not_collected.push_back({std::get<0>(gap), names, std::get<1>(gap), std::get<2>(gap)});
    const bool compared = !drift_.differences.empty() || !drift_.unchanged.empty();
    drift_.inconclusive =
        compared || !inconclusive.empty() ? std::move(inconclusive) : "no value was collected on both sides";
    return std::move(drift_);
  }

 private:
  Drift drift_;
  std::map<std::tuple<Section, bool, std::vector<std::string>>, std::vector<std::string>> gaps_;
};

std::string silent_nodes(const Stack& stack) {
  std::vector<std::string> hosts;
  for (const auto& [host, node] : stack) {
    if (node.values.empty()) hosts.push_back(host);
  }
  return hosts.empty() ? "" : "nothing was collected from " + hosts_text(hosts);
}

/// What a node of the bad run should have: what it had itself or, if it is new, anything that a good node
/// had.
const ValueGroup& expected_of(const StackKey& key, const KeyOverNodes& good, const std::string& host,
                              const StackValue& value) {
  for (const ValueGroup& group : good.groups) {
    if (!host.empty() && std::binary_search(group.hosts.begin(), group.hosts.end(), host)) return group;
  }
  const auto same = std::find_if(good.groups.begin(), good.groups.end(),
                                 [&](const ValueGroup& group) { return agree(key, group.value, value); });
  return same != good.groups.end() ? *same : good.groups.front();
}

bool fits_pin(const StackKey& key, const std::vector<std::string>& allowed, const StackValue& value) {
  if (fits_any(allowed, value.text())) return !value.texts.empty() || base::has(allowed, "");
  return std::any_of(allowed.begin(), allowed.end(), [&](const std::string& pin) {
    // A pin is exact unless it ends in "*", but a node may run the pinned version beside another.
    return std::any_of(value.texts.begin(), value.texts.end(), [&](const std::string& text) {
      return fits_any({pin}, text) && agree(key, {{text}}, value);
    });
  });
}

/// The listing, such as "environment", in which a pinned key would appear. A node that has this listing
/// without the key has drifted; of a node without the listing, nothing is known.
std::string listing_for_pin(const StackKey& key, const std::map<StackKey, std::string>& seen,
                            const NodeEvidence& evidence) {
  if (const std::string* listing = base::lookup(seen, key)) return *listing;
  if (key.first == Section::variables && !base::contains(key.second, ".")) {
    // Before a job starts, the login's variables are those that it will inherit.
    return evidence.attempt == nullptr && evidence.is_probed(evidence.hosts.front()) ? "login environment"
                                                                                     : "environment";
  }
  if (key.second.starts_with("pip:")) return "packages";
  return key.first == Section::topology && key.second.ends_with(" state") ? "ports" : "";
}

}  // namespace

Drift drift_between_nodes(const attribute::Analysis& input, const CheckCatalogue& catalogue) {
  const NodeEvidence evidence = node_evidence(input);
  Stack stack = stack_of(evidence, catalogue);
  // Evidence that names no node may be any node's.
  if (stack.size() > 1) stack.erase("");
  DriftBuilder comparison(Drift::Baseline::majority, evidence);
  const auto keys = keys_of({&stack});
  for (const auto& [key, listing] : keys) {
    const KeyOverNodes spread = spread_of(stack, key, listing);
    const ValueGroup& usual = spread.groups.front();
    if (spread.groups.size() == 1 && usual.hosts.size() == 1) {
      if (!spread.unknown.empty()) comparison.add_gap(key, false, shown_hosts(spread.unknown));
      continue;
    }
    for (auto odd = spread.groups.begin() + 1; odd != spread.groups.end(); ++odd) {
      comparison.add_difference(key, usual, *odd, odd->hosts.size() == usual.hosts.size());
    }
    comparison.add_compared(key, spread);
  }
  return comparison.finish(keys, stack.size() < 2
                                     ? "the evidence is of one node, which has no peer to differ from"
                                     : silent_nodes(stack));
}

Drift drift_between_runs(const attribute::Analysis& good, const attribute::Analysis& bad,
                         const CheckCatalogue& catalogue) {
  const NodeEvidence evidence = node_evidence(bad);
  const Stack before = stack_of(node_evidence(good), catalogue);
  const Stack after = stack_of(evidence, catalogue);
  DriftBuilder comparison(Drift::Baseline::run, evidence);
  const auto keys = keys_of({&before, &after});
  for (const auto& [key, listing] : keys) {
    const KeyOverNodes was = spread_of(before, key, listing);
    const KeyOverNodes is = spread_of(after, key, listing);
    if (was.groups.empty() || is.groups.empty()) {
      comparison.add_gap(key, was.groups.empty());
      continue;
    }
    for (const ValueGroup& group : is.groups) {
      std::map<std::ptrdiff_t, std::vector<std::string>> changed;  // by the good run's group
      for (const std::string& host : group.hosts) {
        const ValueGroup& expected = expected_of(key, was, host, group.value);
        if (!agree(key, expected.value, group.value)) changed[&expected - was.groups.data()].push_back(host);
      }
      for (const auto& [index, hosts] : changed)
        comparison.add_difference(key, was.groups[index], {group.value, hosts});
    }
    comparison.add_compared(key, is);
  }
  return comparison.finish(keys, silent_nodes(after));
}

Drift drift_from_lock(const Lock& lock, const attribute::Analysis& input, const CheckCatalogue& catalogue) {
  const NodeEvidence evidence = node_evidence(input);
  const Stack stack = stack_of(evidence, catalogue);
  const auto keys = keys_of({&stack});
  DriftBuilder comparison(Drift::Baseline::lock, evidence);
  std::size_t unchecked = 0;
  std::string partly_checked;
  for (const auto& [key, allowed] : lock.pins) {
    const KeyOverNodes spread = spread_of(stack, key, listing_for_pin(key, keys, evidence));
    if (spread.groups.empty()) {
      comparison.add_gap(key, false);
      if (!lock.if_collected.contains(key)) ++unchecked;
      continue;
    }
    if (partly_checked.empty() && !spread.unknown.empty() && !lock.if_collected.contains(key))
      partly_checked = "the pinned " + key.second + " was not collected on " + hosts_text(spread.unknown);
    for (const ValueGroup& group : spread.groups) {
      if (!fits_pin(key, allowed, group.value))
        comparison.add_difference(key, {{{base::join(allowed, " or ")}}}, group);
    }
    comparison.add_compared(key, spread);
  }
  if (unchecked > 0)
    return comparison.finish(
        keys, base::counted(unchecked, "pinned value was", "pinned values were") + " collected on no node");
  const std::string silent = silent_nodes(stack);
  return comparison.finish(keys, silent.empty() ? partly_checked : silent);
}

Lock pin_stack(const attribute::Analysis& input, const CheckCatalogue& catalogue) {
  const NodeEvidence evidence = node_evidence(input);
  const Stack stack = stack_of(evidence, catalogue);
  Lock lock;
  for (const auto& [key, listing] : keys_of({&stack})) {
    const KeyOverNodes spread = spread_of(stack, key, listing);
    const StackValue& usual = spread.groups.front().value;
    // A job prints some values on its first rank only, so no later run could show them for every node.
    const incident::File* source = evidence.file(usual.source.file);
    if (!spread.unknown.empty() && source != nullptr && source->types.contains("job_log")) continue;
    lock.pins[key] = {usual.text()};
  }
  if (lock.pins.empty()) {
    throw base::Error("", "the input holds no version, variable or topology to pin",
                      "Add the nodes' own evidence first, with 'gpuforensics collect --nodes' or '--local'.");
  }
  return lock;
}

std::string describe(const Difference& difference) {
  const auto said = [&](const std::string& value) {
    return !value.empty() ? value : difference.section == Section::variables ? "not set" : "absent";
  };
  const auto on = [](const std::vector<std::string>& hosts) {
    return hosts.empty() ? "" : " on " + hosts_text(hosts);
  };
  return difference.name + " is " + said(difference.value) + on(difference.hosts) + ", against " +
         said(difference.expected) + on(difference.expected_hosts);
}

}  // namespace gpuforensics::assess
