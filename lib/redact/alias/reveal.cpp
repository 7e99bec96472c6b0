#include "redact/alias/reveal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "redact/alias/dictionary.hpp"
#include "redact/find/finder.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

struct Restoration {
  std::size_t end = 0;
  std::string text;
};
using Restorations = std::map<std::size_t, Restoration>;  // by where they begin

void restore(Restorations& restorations, std::size_t begin, std::size_t end, std::string text) {
  Restoration& there = restorations[begin];
  if (end > there.end) there = {end, std::move(text)};
}

void restore_names(const AliasMap& map, std::string_view text, Restorations& restorations,
                   Revealed& revealed) {
  // Mail programs and ticket systems escape the underscore for Markdown.
  static const base::Regex alias(
      R"((?i)(token|host|user|domain|bucket|account|dataset|(?-i:NAME)|word)\\?_(\d+|\[[\d,-]+\]))");
  std::map<std::string, std::string> values;
  for (const AliasMap::Identity& identity : map.identities)
    values[base::lower(identity.alias)] = identity.value;
  std::vector<std::string_view> found;
  for (std::size_t end = 0; alias.find(text, end, found);) {
    const auto begin = static_cast<std::size_t>(found[0].data() - text.data());
    end = begin + found[0].size();
    const bool is_upper = std::all_of(found[1].begin(), found[1].end(), base::is_upper);
    if (!starts_word(text, begin) && !is_upper) continue;
    std::vector<std::string> names = hosts_in(std::string(found[1]) + "_" + std::string(found[2]));
    bool is_known = !names.empty();
    for (std::string& name : names) {
      const std::string* value = base::lookup(values, base::lower(name));
      if (value == nullptr && is_upper)
        (found[1] == "TOKEN" ? revealed.secrets : revealed.unknown).insert(name);
      if (value != nullptr) name = *value;
      is_known = is_known && value != nullptr;
    }
    if (is_known) restore(restorations, begin, end, compact_hostlist(names));
  }
}

/// Addresses and the like are found as they were when they were hidden, but with the map turned around.
void restore_identifiers(const AliasMap& map, std::string_view text, Restorations& restorations) {
  AliasMap inverse{.key = map.key};
  for (const AliasMap::Identity& identity : map.identities) {
    if (!class_of_alias(identity.alias) && !is_unlisted(identity.what))
      inverse.identities.push_back({identity.what, identity.alias, identity.value});
  }
  const Policy policy = load_policy();
  const Aliases aliases({}, policy, std::move(inverse));
  const auto put_back = [&](std::size_t begin, std::size_t end, ValueNotation form, const Alias* alias) {
    if (alias != nullptr)
      restore(restorations, begin, end, respell(text.substr(begin, end - begin), form, alias->alias));
  };
  for (const Match& match : Finder(policy).find(text)) {
    if (match.use == Use::replace)
      put_back(match.begin, match.end, match.form, aliases.find(match.what, match.value));
  }
  for (const Dictionary::Occurrence& found : Dictionary(aliases, policy).find(text)) {
    put_back(found.begin, found.end, found.form, found.alias);
  }
}

/// A path's component or a value may hold the alias of a host or the like, so these are put back first.
std::string restore_unlisted(const AliasMap& map, std::string_view text, Revealed& revealed) {
  static const base::Regex alias(fmt::format(R"((?i)(path|value)\\?_([{}]{{{}}}))", tag_letters, tag_size));
  std::multimap<std::string, std::string_view> values;
  for (const AliasMap::Identity& identity : map.identities) {
    if (is_unlisted(identity.what)) values.emplace(base::lower(identity.alias), identity.value);
  }
  std::string restored;
  for (std::vector<std::string_view> found; alias.find(text, 0, found);) {
    const std::string name = std::string(found[1]) + "_" + std::string(found[2]);
    const bool is_known = values.count(base::lower(name)) == 1;
    restored.append(text.data(), found[0].data())
        .append(is_known ? values.find(base::lower(name))->second : found[0]);
    text = {found[0].data() + found[0].size(), text.data() + text.size()};
    revealed.count += is_known ? 1 : 0;
    if (!is_known && base::is_upper(name.front())) revealed.unknown.insert(name);
  }
  return restored += text;
}

}  // namespace

Revealed reveal(const AliasMap& map, std::string_view reply) {
  Revealed revealed;
  const std::string text = restore_unlisted(map, reply, revealed);
  Restorations restorations;
  restore_names(map, text, restorations, revealed);
  restore_identifiers(map, text, restorations);
  std::size_t done = 0;
  for (const auto& [begin, restoration] : restorations) {
    if (begin < done) continue;
    revealed.text += text.substr(done, begin - done);
    revealed.text += restoration.text;
    done = restoration.end;
    ++revealed.count;
  }
  revealed.text += text.substr(done);
  return revealed;
}

}  // namespace gpuforensics::redact
