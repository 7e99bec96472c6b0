#include "redact/alias/aliases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/collections.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"

namespace gpuforensics::redact {
namespace {

/// A name as long as this that is also a secret is one; a shorter one is a weak password.
constexpr std::size_t surely_secret_size = 16;

std::size_t table_of(Class what) { return index_of(is_name(what) ? Class::host : what); }

using Learned = LearnedValues::Values::value_type;

template <typename Less>
std::vector<const Learned*> in_order(const LearnedValues::Values& values, Less less) {
  std::vector<const Learned*> sorted;
  sorted.reserve(values.size());
  for (const Learned& value : values) sorted.push_back(&value);
  std::sort(sorted.begin(), sorted.end(), [&](const Learned* a, const Learned* b) { return less(*a, *b); });
  return sorted;
}

}  // namespace

Aliases::Aliases(const LearnedValues& knowledge, const Policy& policy, AliasMap earlier)
    : map_(std::move(earlier)),
      cipher_(map_.key),
      taken_(knowledge.reserved().begin(), knowledge.reserved().end()) {
  for (const auto& [hmac, alias] : map_.secrets) taken_.insert(alias);
  for (const AliasMap::Identity& identity : map_.identities) {
    taken_.insert(identity.alias);
    const std::string value = is_name(identity.what) ? base::lower(identity.value) : identity.value;
    if (!policy.keeps(identity.what, value) && !is_unlisted(identity.what))
      enter({identity.what, value, identity.value, identity.alias, {}, identity.is_guess});
  }
  assign_secrets(knowledge);
  for (std::size_t i = index_of(Class::host); i <= index_of(Class::serial); ++i) {
    assign_identities(knowledge, static_cast<Class>(i), policy);
  }
  for (const auto& [torn, host] : knowledge.torn_hosts()) {
    if (policy.keeps(Class::host, torn) || find(Class::host, torn) != nullptr) continue;
    const Alias* real = find(Class::host, host);
    enter({Class::host, torn, torn, real != nullptr ? real->alias : host});
  }
}

const Alias* Aliases::find(Class what, const std::string& value) const {
  const auto* found = base::lookup(by_value_[table_of(what)], value);
  return found != nullptr ? *found : nullptr;
}

void Aliases::enter(Alias alias) {
  Alias& entered = all_.emplace_back(std::move(alias));
  by_value_[table_of(entered.what)].emplace(entered.value, &entered);
}

void Aliases::assign_secrets(const LearnedValues& knowledge) {
  // Numbered as they appear: an order by value would say something about the values.
  const auto earlier = [](const Learned& a, const Learned& b) {
    return std::tie(a.second.first, a.first) < std::tie(b.second.first, b.first);
  };
  for (const Learned* secret : in_order(knowledge.values(Class::secret), earlier)) {
    std::string& alias = map_.secrets[base::to_hex(cipher_.hmac("secret " + secret->first))];
    if (alias.empty()) alias = invent(Class::secret, secret->first, knowledge);
    enter(
        {Class::secret, secret->first, secret->first, alias, secret->second.first, secret->second.is_guess});
    if (secret->first.size() >= surely_secret_size && !secret->second.is_guess) {
      by_value_[table_of(Class::host)].emplace(base::lower(secret->first), &all_.back());
    }
  }
}

void Aliases::assign_identities(const LearnedValues& knowledge, Class what, const Policy& policy) {
  // In their natural order, so that a range of hosts stays a range.
  const auto natural = [](const Learned& a, const Learned& b) {
    return base::natural_less(a.first, b.first);
  };
  for (const Learned* learned : in_order(knowledge.values(what), natural)) {
    const auto& [value, seen] = *learned;
    if (policy.keeps(what, value) || (what == Class::host && knowledge.torn_hosts().contains(value)))
      continue;
    if (const auto known = by_value_[table_of(what)].find(value); known != by_value_[table_of(what)].end()) {
      known->second->is_guess = known->second->is_guess && seen.is_guess;
      continue;
    }
    const std::string alias = invent(what, value, knowledge);
    map_.identities.push_back({what, seen.spelling, alias, seen.is_guess});
    enter({what, value, seen.spelling, alias, seen.first, seen.is_guess});
  }
}

std::string Aliases::invent(Class what, const std::string& value, const LearnedValues& knowledge) {
  if (what == Class::address || what == Class::mac || what == Class::guid) {
    return *taken_
                .insert(what == Class::address ? cipher_.map(Address::parse(value).value()).text()
                                               : cipher_.map_hardware(value))
                .first;
  }
  // A long number stays one, since JSON may hold it without quotes.
  const bool is_number = what == Class::account && std::all_of(value.begin(), value.end(), base::is_digit);
  const bool is_shaped = is_number || !(what == Class::secret || is_name(what));
  for (int attempt = 0;; ++attempt) {
    std::string alias = is_shaped
                            ? cipher_.map_shape(value, attempt, what == Class::uuid ? "0123456789abcdef" : "")
                            : fmt::format("{}{}", label_of(what), ++last_number_[index_of(what)]);
    // Very many short values can use up their shape.
    if (is_shaped && attempt > 64) alias += std::to_string(attempt);
    if (!knowledge.values(what).contains(alias) && taken_.insert(alias).second) return alias;
  }
}

std::string compact_hostlist(const std::vector<std::string>& names) {
  const auto stem_of = [](std::string_view name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  std::vector<std::string> groups;
  for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
    const std::string_view stem = stem_of(names[first]);
    const auto digits = [&](std::size_t i) { return std::string_view(names[i]).substr(stem.size()); };
    const auto number = [&](std::size_t i) { return base::parse_int(digits(i).substr(0, 18)); };
    for (end = first + 1; end < names.size() && stem_of(names[end]) == stem && number(first) && number(end);)
      ++end;
    std::vector<std::string> ranges;
    for (std::size_t low = first, high = first; low < end && end - first > 1; low = ++high) {
      while (high + 1 < end &&
             digits(high + 1) == fmt::format("{:0{}}", number(high).value() + 1, digits(low).size()))
        ++high;
      ranges.push_back(high == low ? std::string(digits(low))
                                   : fmt::format("{}-{}", digits(low), digits(high)));
    }
    groups.push_back(ranges.empty() ? names[first] : fmt::format("{}[{}]", stem, base::join(ranges, ",")));
  }
  return base::join(groups, ",");
}

}  // namespace gpuforensics::redact
