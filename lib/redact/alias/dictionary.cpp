#include "redact/alias/dictionary.hpp"

#include <algorithm>
#include <set>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// With these, any 19 characters of a long secret are found, and its first and last 12.
constexpr std::size_t fragment_size = 12;
constexpr std::size_t fragment_step = 8;
constexpr std::size_t longest_literal = 200;
/// Past this many literals, only each value's own spelling is added: they take seconds to compile.
constexpr std::size_t ample_literals = 200'000;
/// A fragment that more secrets have is a common one, as the header of every JSON Web Token is.
constexpr std::size_t most_sharing_a_fragment = 8;
constexpr std::size_t most_skeletons = 8;

std::string_view stem_of_host(std::string_view name) {
  return name.substr(0, name.find_first_of("0123456789["));
}

std::string skeleton_of(std::string_view name) {
  std::string skeleton(name);
  std::replace_if(skeleton.begin(), skeleton.end(), base::is_digit, '#');
  return skeleton;
}

/// How much of `text` is shaped like `skeleton`, or 0. A number may be of another width if `any_width`.
std::size_t match_skeleton(std::string_view text, std::string_view skeleton, bool any_width) {
  std::size_t at = 0;
  for (std::size_t i = 0; i < skeleton.size();) {
    if (skeleton[i] != '#') {
      if (base::to_lower(byte_at(text, at++)) != skeleton[i++]) return 0;
      continue;
    }
    const std::size_t digits = run_end(text, at, base::is_digit) - at;
    const std::size_t wanted = run_end(skeleton, i, [](char c) { return c == '#'; }) - i;
    if (digits == 0 || (digits != wanted && !any_width)) return 0;
    at += digits;
    i += wanted;
  }
  return at;
}

/// Whether a stem such as "orca-gpu" holds a word that would not turn up by chance.
bool is_distinctive(const Policy& policy, std::string_view stem) {
  for (std::size_t at = 0; at < stem.size(); ++at) {
    const std::size_t end = run_end(stem, at, base::is_alpha);
    if (end - at >= 4 && !policy.common.contains(base::lower(stem.substr(at, end - at)))) return true;
    at = end;
  }
  return false;
}

Dictionary::Occurrence grow_fragment(std::string_view text, std::size_t begin, const Alias& secret,
                                     std::size_t offset) {
  const auto agrees = [&](std::size_t in_text, std::size_t in_secret) {
    return in_text < text.size() && in_secret < secret.value.size() &&
           base::to_lower(text[in_text]) == base::to_lower(secret.value[in_secret]);
  };
  while (agrees(begin - 1, offset - 1)) --begin, --offset;
  std::size_t end = begin;
  while (agrees(end, offset)) ++end, ++offset;
  return {begin, end, &secret};
}

/// ":PID:TID [", which shows that what comes before is a host even where it is glued to a torn line.
bool precedes_nccl_ids(std::string_view text, std::size_t at) {
  std::string_view rest = text.substr(std::min(at, text.size()), 24);
  return base::take(rest, ":") && base::take_number(rest) && base::take(rest, ":") &&
         base::take_number(rest) && base::take(rest, " [");
}

std::string in_groups(std::string_view digits, std::size_t size, char separator) {
  std::string text;
  for (std::size_t at = 0; at < digits.size(); at += size) {
    if (at > 0) text += separator;
    text += digits.substr(at, size);
  }
  return text;
}

std::string without_leading_zeros(const std::string& digits) {
  return digits.substr(std::min<std::size_t>(digits.find_first_not_of('0'), 3));
}

}  // namespace

Dictionary::Dictionary(const Aliases& aliases, const Policy& policy) : aliases_(aliases), policy_(policy) {
  for (const Alias& alias : aliases.all()) {
    if (alias.is_guess) continue;
    if (alias.what == Class::secret) {
      add_secret(alias);
    } else if (is_name(alias.what)) {
      add_name(alias);
    } else {
      add_identifier(alias);
    }
  }
  if (!literals_.empty()) set_ = std::make_unique<scan::Scanner>(literals_);
  base::release(literals_);
  std::erase_if(fragments_, [](const auto& entry) { return entry.second.size() <= most_sharing_a_fragment; });
}

void Dictionary::add(std::string literal, Entry entry, bool any_case) {
  literal.resize(std::min(literal.size(), longest_literal));
  entry.size = literal.size();
  entries_.push_back(entry);
  literals_.push_back({std::move(literal), any_case});
}

void Dictionary::add_fragment(const Alias& secret, std::size_t offset, std::size_t size) {
  const std::string text = secret.value.substr(offset, size);
  std::vector<Entry>& sharers = fragments_[base::lower(text)];
  sharers.push_back({.alias = &secret, .edge = Edge::fragment, .offset = offset});
  if (sharers.size() <= most_sharing_a_fragment) add(text, sharers.back());
  if (sharers.size() == most_sharing_a_fragment + 1)
    add(text, {.edge = Edge::common_fragment, .sharers = &sharers});
}

void Dictionary::add_secret(const Alias& secret) {
  const std::string& value = secret.value;
  const Spread spread = spread_of(policy_, Class::secret, value);
  if (spread == Spread::nowhere) return;
  const Edge edge = spread == Spread::anywhere ? Edge::none : Edge::word;
  value.size() > longest_literal ? add_fragment(secret, 0, longest_literal) : add(value, {&secret, edge});
  if (literals_.size() > ample_literals) return;
  for (std::string& spelling : escaped_spellings(value)) {
    if (spelling != value) add(std::move(spelling), {&secret, edge});
  }
  if (value.size() >= fragment_size) {
    for (std::string& spelling : base64_spellings(value)) add(std::move(spelling), {&secret}, false);
  }
  if (value.size() < 2 * fragment_step || base::contains(value, "://")) return;
  const std::size_t last = std::min<std::size_t>(value.size(), 16 * 1024) - fragment_size;
  for (std::size_t at = 0; at < last + fragment_step; at += fragment_step) {
    const std::string fragment = value.substr(std::min(at, last), fragment_size);
    // A passphrase's words, and a key's armour, are not the secret.
    const auto marks = std::count_if(fragment.begin(), fragment.end(),
                                     [](char c) { return base::is_upper(c) || base::is_digit(c); });
    if (marks >= 2 && !base::contains(fragment, " ") && !base::contains(fragment, "--") &&
        std::set<char>(fragment.begin(), fragment.end()).size() >= 7) {
      add_fragment(secret, std::min(at, last), fragment_size);
    }
  }
}

void Dictionary::add_name(const Alias& name) {
  if (name.what == Class::host) stems_.emplace(stem_of_host(name.value));
  const Spread spread = spread_of(policy_, name.what, name.value);
  if (spread == Spread::nowhere) return;
  if (spread == Spread::component) return add(name.value, {&name, Edge::component});
  if (spread == Spread::exact_word) return add(name.spelling, {&name, Edge::short_host}, false);
  if (name.what == Class::host && add_to_family(name)) return;
  const Edge edge = name.what == Class::host     ? Edge::host
                    : spread == Spread::anywhere ? Edge::none
                                                 : Edge::word;
  for (std::string& spelling : escaped_spellings(name.value)) add(std::move(spelling), {&name, edge});
}

bool Dictionary::add_to_family(const Alias& host) {
  const std::size_t digit = host.value.find_first_of("0123456789");
  if (digit == std::string::npos || digit < 3) return false;
  const auto [family, is_new] = families_.try_emplace(host.value.substr(0, digit));
  if (is_new) add(family->first, {.edge = Edge::family, .skeletons = &family->second});
  const std::string skeleton = skeleton_of(std::string_view(host.value).substr(digit));
  if (base::has(family->second, skeleton)) return true;
  if (family->second.size() == most_skeletons) return false;
  family->second.push_back(skeleton);
  return true;
}

void Dictionary::add_identifier(const Alias& identifier) {
  const std::string& value = identifier.value;
  const auto add_hex = [&](std::string text, ValueNotation form = ValueNotation::hex) {
    add(std::move(text), {&identifier, Edge::none, form});
  };
  const bool is_ample = literals_.size() > ample_literals;
  if (identifier.what == Class::serial) {
    const Spread spread = spread_of(policy_, Class::serial, value);
    if (spread >= Spread::word)
      add(value, {&identifier, spread == Spread::anywhere ? Edge::none : Edge::word});
  } else if (identifier.what == Class::address) {
    const Address address = Address::parse(value).value();
    add(value, {&identifier, address.is_ipv4() ? Edge::ipv4 : Edge::word});
    if (is_ample) return;
    if (!address.is_ipv4()) return add_hex(address.hex());
    for (const char* mark : {"-", "_"})
      add(base::replace_all(value, ".", mark), {&identifier, Edge::ipv4, ValueNotation::dashed});
    const std::string tail = address.hex().substr(20);
    add_hex(tail);
    add_hex(in_groups(tail, 4, ':'));
    add_hex(without_leading_zeros(reverse_hex_bytes(tail)), ValueNotation::reversed_hex);
  } else if (identifier.what == Class::uuid) {
    add_hex(value);
    add_hex(value.substr(0, 8) + "-" + in_groups(value.substr(8, 12), 4, '-') + "-" + value.substr(20));
  } else if (!value.starts_with("000000")) {
    add_hex(identifier.what == Class::guid ? without_leading_zeros(value) : value);
    add_hex(in_groups(value, 2, ':'));
    if (is_ample) return;
    add_hex(in_groups(value, 2, '-'));
    add_hex(in_groups(value, 4, identifier.what == Class::guid ? ':' : '.'));
    if (identifier.what == Class::guid)
      add_hex(without_leading_zeros(reverse_hex_bytes(value)), ValueNotation::reversed_hex);
  }
}

bool Dictionary::fits(const Entry& entry, std::string_view text, std::size_t begin) const {
  const std::size_t end = begin + entry.size;
  const char next = byte_at(text, end);
  const bool ends_in_digit = base::is_digit(text[end - 1]);
  switch (entry.edge) {
    case Edge::word:
      if (entry.alias->what == Class::address && (base::is_hex(next) || next == ':')) return false;
      return (starts_word(text, begin) || !base::is_alnum(text[begin])) &&
             (!base::is_alnum(next) || !base::is_alnum(text[end - 1]) ||
              (base::is_digit(next) && !ends_in_digit));
    case Edge::component:
      return byte_at(text, begin - 1) == '/' && next == '/';
    case Edge::short_host: {
      const bool is_hex = std::all_of(text.begin() + begin, text.begin() + end, base::is_hex);
      return (starts_word(text, begin) || precedes_nccl_ids(text, end)) && !base::is_alnum(next) &&
             !(is_hex &&
               (byte_at(text, begin - 1) == ':' || (next == ':' && base::is_hex(byte_at(text, end + 1)))));
    }
    case Edge::host:
      return (entry.size >= 8 || starts_word(text, begin) || precedes_nccl_ids(text, end)) &&
             (ends_in_digit ? !base::is_digit(next) : !base::is_alpha(next) || entry.size >= 8);
    case Edge::ipv4:
      return !base::is_digit(next) && (!base::is_digit(byte_at(text, begin - 1)) || starts_word(text, begin));
    default:
      return true;
  }
}

void Dictionary::find_relative(const Entry& family, std::string_view text, std::size_t begin,
                               std::vector<Occurrence>& found) const {
  const std::string_view stem = text.substr(begin, family.size);
  const std::string_view rest = text.substr(begin + family.size);
  const char next = byte_at(rest, 0);
  if (!base::is_digit(next) && next != '[') return;
  // nvidia-smi glues a PCI address to the word: GPU0000:3B:00.0.
  if (const std::size_t colon = run_end(rest, 0, base::is_digit);
      byte_at(rest, colon) == ':' && byte_at(rest, colon + 3) == ':' && byte_at(rest, colon + 6) == '.') {
    return;
  }
  const bool is_word = starts_word(text, begin);
  bool is_known = false;
  for (const std::string& skeleton : *family.skeletons) {
    const std::size_t size = stem.size() + match_skeleton(rest, skeleton, false);
    if (size == stem.size() || (!is_word && size < 8 && !precedes_nccl_ids(text, begin + size))) continue;
    if (const Alias* host = aliases_.find(Class::host, base::lower(text.substr(begin, size)))) {
      if (base::is_alpha(byte_at(text, begin + size)) && skeleton.back() != '#' && size < 8) continue;
      found.push_back({begin, begin + size, host});
      is_known = true;
    }
  }
  if (is_known || !is_word) return;
  const std::string_view name = text.substr(begin, hostlist_end(text, begin) - begin);
  if (base::contains(name, "[") && count_hosts_in(name) > 0) {
    return found.push_back({begin, begin + name.size(), nullptr, ValueNotation::possible_hostlist});
  }
  // Beside hosts such as gpu12, GPU13 is a device.
  if (stem == "GPU") return;
  for (const std::string& skeleton : *family.skeletons) {
    const std::size_t size = stem.size() + match_skeleton(rest, skeleton, is_distinctive(policy_, stem));
    if (size > stem.size() && !base::is_alnum(byte_at(text, begin + size)))
      return found.push_back({begin, begin + size});
  }
}

bool Dictionary::is_host(const std::string& host) const {
  if (const Alias* known = aliases_.find(Class::host, host)) return known->what == Class::host;
  const std::string_view stem = stem_of_host(host);
  const auto* skeletons = base::lookup(families_, stem);
  return skeletons != nullptr &&
         std::any_of(skeletons->begin(), skeletons->end(), [&](const std::string& skeleton) {
           return stem.size() +
                      match_skeleton(host.substr(stem.size()), skeleton, is_distinctive(policy_, stem)) ==
                  host.size();
         });
}

bool Dictionary::names_a_host(const std::string& list) const {
  if (!stems_.contains(stem_of_host(list))) return false;
  const std::vector<std::string> hosts = hosts_in(list);
  return std::any_of(hosts.begin(), hosts.end(), [&](const std::string& host) { return is_host(host); });
}

void Dictionary::grow_common_fragments(const std::vector<std::pair<std::size_t, const Entry*>>& hits,
                                       std::string_view text, std::vector<Occurrence>& found) {
  std::map<std::size_t, std::size_t> whole_secrets;  // from where each begins to where it ends
  for (const Occurrence& one : found) {
    if (one.alias != nullptr && one.alias->what == Class::secret &&
        one.end - one.begin == one.alias->value.size())
      whole_secrets[one.begin] = std::max(whole_secrets[one.begin], one.end);
  }
  for (const auto& [begin, common] : hits) {
    const auto next = whole_secrets.upper_bound(begin);
    if (next != whole_secrets.begin() && std::prev(next)->second >= begin + common->size) continue;
    Occurrence leftmost{begin, begin};
    Occurrence rightmost{begin, begin};
    for (const Entry& sharer : *common->sharers) {
      const Occurrence grown = grow_fragment(text, begin, *sharer.alias, sharer.offset);
      if (std::pair(grown.begin, leftmost.end) < std::pair(leftmost.begin, grown.end)) leftmost = grown;
      if (grown.end > rightmost.end) rightmost = grown;
    }
    found.push_back(leftmost);
    if (rightmost.end > leftmost.end) found.push_back(rightmost);
  }
}

std::vector<Dictionary::Occurrence> Dictionary::find(std::string_view text) const {
  std::vector<Occurrence> found;
  if (!set_) return found;
  std::vector<std::pair<std::size_t, const Entry*>> common_hits;
  set_->scan(text, [&](std::size_t literal, std::size_t end) {
    const Entry& entry = entries_[literal];
    const std::size_t begin = end - entry.size;
    if (entry.edge == Edge::family) {
      find_relative(entry, text, begin, found);
    } else if (entry.edge == Edge::common_fragment) {
      common_hits.emplace_back(begin, &entry);
    } else if (entry.edge == Edge::fragment) {
      const bool is_found = !found.empty() && found.back().alias == entry.alias && found.back().end >= end;
      if (!is_found) found.push_back(grow_fragment(text, begin, *entry.alias, entry.offset));
    } else if (fits(entry, text, begin)) {
      found.push_back({begin, end, entry.alias, entry.form});
    }
    return true;
  });
  if (!common_hits.empty()) grow_common_fragments(common_hits, text, found);
  return found;
}

}  // namespace gpuforensics::redact
