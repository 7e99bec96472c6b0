#include "redact/alias/learned_values.hpp"

#include <algorithm>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "redact/policy/address.hpp"

namespace gpuforensics::redact {

std::vector<std::string> hosts_in(std::string_view list) {
  try {
    return base::expand_hostlist(list);
  } catch (const base::Error&) {
    return {};
  }
}

std::uint64_t count_hosts_in(std::string_view list) {
  try {
    return base::count_hostlist(list);
  } catch (const base::Error&) {
    return 0;
  }
}

void LearnedValues::learn(const Match& match, std::string_view text, FoundAt start) {
  if (is_mask(match.what) || match.form == ValueNotation::possible_hostlist) return;
  if (match.use == Use::owner || match.use == Use::reserve || match.use == Use::version) {
    (match.use == Use::owner     ? owners_
     : match.use == Use::reserve ? reserved_
                                 : versions_)
        .insert(match.value);
    return;
  }
  const FoundAt here{start.file, start.offset + match.begin};
  const std::string_view written = text.substr(match.begin, match.end - match.begin);
  if (match.form == ValueNotation::hostlist && count_hosts_in(written) > 0)
    return add_hostlist(std::string(written), here);
  const bool is_as_written = is_name(match.what) && base::lower(written) == match.value;
  add(match.what, match.value, {here, is_as_written ? std::string(written) : match.value, match.is_guess});
}

void LearnedValues::add_hostlist(const std::string& list, FoundAt found) {
  FoundAt& first = hostlists_.try_emplace(list, found).first->second;
  first = std::min(first, found);
}

void LearnedValues::expand_hostlists() {
  for (const auto& [list, found] : std::exchange(hostlists_, {})) {
    for (const std::string& host : hosts_in(list)) {
      const auto address = address_in_host_name(host);
      add(address ? Class::address : Class::host, address ? address->text() : base::lower(host),
          {found, address ? address->text() : host});
    }
  }
}

std::uint64_t LearnedValues::hosts_in_long_lists() const {
  std::uint64_t hosts = 0;
  for (const auto& [list, found] : hostlists_) {
    if (const std::uint64_t count = count_hosts_in(list); count > base::long_hostlist) hosts += count;
  }
  return hosts;
}

void LearnedValues::add(Class what, const std::string& value, Value seen) {
  if (dismissed_.contains(value)) return;
  const auto [entry, is_new] = values_[index_of(what)].try_emplace(value, seen);
  if (is_new) return;
  entry->second.first = std::min(entry->second.first, seen.first);
  entry->second.is_guess = entry->second.is_guess && seen.is_guess;
  if (seen.spelling > entry->second.spelling) entry->second.spelling = std::move(seen.spelling);
}

void LearnedValues::merge(LearnedValues other) {
  for (std::size_t i = 0; i < class_count; ++i) {
    for (auto& [value, seen] : other.values_[i]) add(static_cast<Class>(i), value, std::move(seen));
  }
  for (const auto& [list, found] : other.hostlists_) add_hostlist(list, found);
  owners_.merge(other.owners_);
  reserved_.merge(other.reserved_);
  versions_.merge(other.versions_);
}

void LearnedValues::keep_only_secrets() {
  LearnedValues secrets;
  secrets.values_[index_of(Class::secret)] = std::move(values_[index_of(Class::secret)]);
  std::erase_if(secrets.values_[index_of(Class::secret)],
                [](const auto& secret) { return secret.second.is_guess; });
  *this = std::move(secrets);
}

void LearnedValues::settle_guesses() {
  expand_hostlists();
  // An address's shape says nearly all, so only a version of the same numbers leaves a doubt.
  for (auto& [address, seen] : values_[index_of(Class::address)]) {
    const bool is_version = versions_.contains(address);
    if (is_version && seen.is_guess) dismissed_.insert(address);
    seen.is_guess = is_version;
  }
  const Values& hosts = values(Class::host);
  constexpr std::size_t shortest_torn_host = 4;
  for (const auto& [host, seen] : hosts) {
    for (std::size_t skipped = 1; seen.is_guess && skipped + shortest_torn_host <= host.size(); ++skipped) {
      const Value* known = base::lookup(hosts, host.substr(skipped));
      if (known != nullptr && !known->is_guess) dismissed_.insert(host);
    }
  }
  for (const std::string& value : dismissed_) {
    values_[index_of(Class::address)].erase(value);
    values_[index_of(Class::host)].erase(value);
  }
}

void LearnedValues::find_torn_hosts(const std::set<std::string>& real) {
  std::unordered_map<std::string_view, std::string_view> by_tail;
  for (const std::string_view host : real) {
    for (std::size_t cut = 1; cut < host.size() / 2; ++cut) {
      if (base::is_alnum(host[cut - 1])) by_tail.emplace(host.substr(cut), host);
    }
  }
  const auto starts_a_host = [&](const std::string& start) {
    const auto next = real.lower_bound(start);
    return next != real.end() && next->starts_with(start);
  };
  for (const auto& [name, seen] : values(Class::host)) {
    if (real.contains(name)) continue;
    if (const std::string_view* whole = base::lookup(by_tail, name)) torn_hosts_[name] = *whole;
    for (std::size_t cut = 1; cut < name.size(); ++cut) {
      if (real.contains(name.substr(cut)) && starts_a_host(name.substr(0, cut)))
        torn_hosts_[name] = name.substr(cut);
    }
  }
}

std::size_t LearnedValues::size() const {
  std::size_t count = 0;
  for (const Values& values : values_) count += values.size();
  return count;
}

}  // namespace gpuforensics::redact
