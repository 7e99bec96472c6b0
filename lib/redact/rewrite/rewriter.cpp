#include "redact/rewrite/rewriter.hpp"

#include <algorithm>
#include <tuple>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// A job has a few lists that come again and again. A listing of many jobs has each of its lists once.
constexpr std::size_t most_remembered_hostlists = 1024;
/// A shorter list is as quickly expanded as looked up.
constexpr std::uint64_t shortest_remembered_hostlist = 16;

}  // namespace

void RewriteCounts::merge(RewriteCounts other) {
  for (const auto& [alias, count] : other.replaced) replaced[alias] += count;
  for (std::size_t i = 0; i < class_count; ++i) removed[i] += other.removed[i];
  late.merge(std::move(other.late));
  for (const auto& [list, times] : other.hostlists) hostlists[list] += times;
}

void RewriteCounts::count_hostlists() {
  for (const auto& [list, times] : hostlists) {
    for (const auto& [alias, count] : list->replaced) replaced[alias] += count * times;
    late.merge(list->late);
  }
  hostlists.clear();
}

Rewriter::Rewriter(const Finder& finder, const LearnedValues& knowledge, AliasMap earlier)
    : finder_(finder),
      policy_(finder.policy()),
      owners_(knowledge.owners()),
      dismissed_(knowledge.dismissed()),
      aliases_(knowledge, policy_, std::move(earlier)),
      dictionary_(aliases_, policy_) {}

bool Rewriter::is_wanted(const Edit& edit, std::string_view written) const {
  if (edit.alias != nullptr) return true;
  if (!dismissed_.empty() &&
      dismissed_.contains(edit.match != nullptr ? edit.match->value : base::lower(written)))
    return false;
  if (edit.what == Class::journal && edit.match != nullptr && owners_.contains(edit.match->value))
    return false;
  if (edit.form == ValueNotation::possible_hostlist) {
    static const base::Regex addresses(R"(ip-\d[\d,\[\]-]+)");
    if (addresses.matches(written)) return !policy_.keeps(Class::address, {});
    return names_a_host(written);
  }
  return !policy_.keeps(edit.what, edit.match != nullptr ? edit.match->value : written);
}

std::vector<Rewriter::Edit> Rewriter::plan(std::string_view text, const std::vector<Match>& matches) const {
  const std::vector<Dictionary::Occurrence> occurrences = dictionary_.find(text);
  std::vector<Edit> edits;
  edits.reserve(matches.size() + occurrences.size());
  const auto add = [&](const Edit& edit) {
    if (is_wanted(edit, text.substr(edit.begin, edit.end - edit.begin))) edits.push_back(edit);
  };
  for (const Match& match : matches) {
    if (match.use != Use::replace) continue;
    const Alias* alias = is_mask(match.what) ? nullptr : aliases_.find(match.what, match.value);
    add({match.begin, match.end, alias != nullptr ? alias->what : match.what, match.form, alias, &match});
  }
  const auto from_matches = static_cast<std::ptrdiff_t>(edits.size());
  for (const Dictionary::Occurrence& found : occurrences) {
    add({found.begin, found.end, found.alias != nullptr ? found.alias->what : Class::host, found.form,
         found.alias});
  }
  // Of those that start together the longest comes first, then the graver class, then the one that has
  // context.
  const auto order = [](const Edit& edit) {
    return std::tuple(edit.begin, ~edit.end, edit.what, edit.match == nullptr, edit.alias == nullptr,
                      edit.alias != nullptr ? std::string_view(edit.alias->alias) : "");
  };
  const auto less = [&](const Edit& a, const Edit& b) {
    return a.begin != b.begin ? a.begin < b.begin : order(a) < order(b);
  };
  // Each half is mostly in order already, and the two together are a quicksort's worst case.
  const auto middle = edits.begin() + from_matches;
  for (const auto& [first, last] : {std::pair(edits.begin(), middle), std::pair(middle, edits.end())}) {
    if (!std::is_sorted(first, last, less)) std::sort(first, last, less);
  }
  std::inplace_merge(edits.begin(), middle, edits.end(), less);
  return edits;
}

std::string Rewriter::alias_of_host(const std::string& host, RewriteCounts& tally) const {
  const auto address = address_in_host_name(host);
  const Class what = address ? Class::address : Class::host;
  const std::string value = address ? address->text() : base::lower(host);
  if (policy_.keeps(what, value)) return host;
  const Alias* alias = aliases_.find(what, value);
  if (alias == nullptr) {
    tally.late.add(what, value, {{}, address ? value : host});
    return {};
  }
  ++tally.replaced[alias];
  return address ? host.substr(0, host.find('-') + 1) + respell({}, ValueNotation::dashed, alias->alias)
                 : alias->alias;
}

bool Rewriter::names_a_host(std::string_view list) const {
  if (count_hosts_in(list) < shortest_remembered_hostlist) return dictionary_.names_a_host(base::lower(list));
  const std::lock_guard lock(hostlists_mutex_);
  if (const bool* known = base::lookup(possible_hostlists_, list)) return *known;
  const bool names_one = dictionary_.names_a_host(base::lower(list));
  if (possible_hostlists_.size() < most_remembered_hostlists) possible_hostlists_.emplace(list, names_one);
  return names_one;
}

std::string Rewriter::alias_of_hostlist(std::string_view list, RewriteCounts& tally) const {
  std::vector<std::string> hosts = hosts_in(list);
  for (std::string& host : hosts) host = alias_of_host(host, tally);
  return hosts.empty() ? alias_of_host(std::string(list), tally) : compact_hostlist(hosts);
}

void Rewriter::write_hostlist(std::string_view list, std::string& out, RewriteCounts& tally) const {
  if (count_hosts_in(list) >= shortest_remembered_hostlist) {
    const std::lock_guard lock(hostlists_mutex_);
    auto known = hostlists_.find(list);
    if (known == hostlists_.end() && hostlists_.size() < most_remembered_hostlists) {
      RewrittenHostlist rewritten;
      rewritten.text = alias_of_hostlist(list, rewritten.counts);
      known = hostlists_.emplace(list, std::move(rewritten)).first;
    }
    if (known != hostlists_.end()) {
      out += known->second.text;
      ++tally.hostlists[&known->second.counts];
      return;
    }
  }
  out += alias_of_hostlist(list, tally);
}

void Rewriter::write(const Edit& edit, std::string_view text, std::string& out, RewriteCounts& tally) const {
  const std::string_view written = text.substr(edit.begin, edit.end - edit.begin);
  if (is_mask(edit.what)) {
    ++tally.removed[index_of(edit.what)];
    out += respell(written, edit.form, std::string(label_of(edit.what)));
  } else if (edit.alias != nullptr) {
    ++tally.replaced[edit.alias];
    const std::string& alias = edit.alias->alias;
    if (edit.form == ValueNotation::plain) {
      out += alias;
    } else {
      out += respell(written, edit.form, alias);
    }
    // USER_1 before a 2 must not read as USER_12.
    if (edit.what <= Class::word && base::is_digit(byte_at(text, edit.end))) out += '_';
  } else if (edit.form == ValueNotation::hostlist || edit.form == ValueNotation::possible_hostlist) {
    write_hostlist(written, out, tally);
  } else if (edit.match != nullptr) {
    tally.late.learn(*edit.match, text);
  } else {
    out += alias_of_host(std::string(written), tally);
  }
}

std::string Rewriter::rewrite(const TextWindow& window, const std::vector<Match>& matches,
                              RewriteCounts& tally) const {
  std::string out;
  out.reserve(window.end - window.begin + 256);
  // An edit that starts in the window before has been written there, and hides what it covers here.
  std::size_t done = window.begin;
  for (const Edit& edit : plan(window.text, matches)) {
    if (edit.begin >= window.end) break;
    if (edit.end <= done) continue;
    if (edit.begin >= window.begin) {
      if (edit.begin > done) out += window.text.substr(done, edit.begin - done);
      const std::size_t before = out.size();
      write(edit, window.text, out, tally);
      if (is_name(edit.what) && edit.end < window.end) {
        done = edit.end + keep_column(out, out.size() - before, edit.end - edit.begin,
                                      window.text.substr(edit.end, window.end - edit.end));
      }
    }
    done = std::max(done, edit.end);
  }
  if (done < window.end) out += window.text.substr(done, window.end - done);
  return out;
}

std::string Rewriter::rewrite(std::string_view text, RewriteCounts& tally) const {
  std::string out = rewrite(TextWindow{text}, finder_.find(text), tally);
  tally.count_hostlists();
  return out;
}

std::string Rewriter::rewrite_name(std::string_view name, RewriteCounts& tally) const {
  std::vector<Match> matches = finder_.find(name);
  const auto in_part = [](char c) { return c != '/' && c != '.'; };
  for (std::size_t begin = 0; begin < name.size();) {
    const std::size_t end = run_end(name, begin, in_part);
    std::string value = base::lower(name.substr(begin, end - begin));
    // The top folders of a bundle are its own, and an extension names nobody.
    const bool is_ours =
        byte_at(name, begin - 1) == '.' || (begin == 0 && (value == "hosts" || value == "workload"));
    const Alias* alias = is_ours ? nullptr : aliases_.find(Class::host, value);
    if (alias != nullptr && (alias->what == Class::host || byte_at(name, end) == '/')) {
      matches.push_back({begin, end, Class::host, ValueNotation::plain, Use::replace, std::move(value)});
    }
    begin = end + 1;
  }
  std::string out = rewrite(TextWindow{name}, matches, tally);
  tally.count_hostlists();
  return out;
}

std::string Rewriter::rewrite_hosts(std::string_view list, RewriteCounts& tally) const {
  std::vector<std::string> hosts = hosts_in(list);
  if (hosts.empty()) return rewrite(list, tally);
  for (std::string& host : hosts) {
    const Alias* alias = aliases_.find(Class::host, base::lower(host));
    host = alias != nullptr ? alias->alias : rewrite_name(host, tally);
  }
  return std::any_of(hosts.begin(), hosts.end(), base::is_ip_address) ? base::join(hosts, ",")
                                                                      : compact_hostlist(hosts);
}

bool Rewriter::holds_secret(std::string_view text) const {
  return std::ranges::any_of(dictionary_.find(text), [](const Dictionary::Occurrence& found) {
    return found.alias != nullptr && found.alias->what == Class::secret;
  });
}

}  // namespace gpuforensics::redact
