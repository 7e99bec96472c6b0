// Host names, hostlists and DNS names.
#include <algorithm>

#include "base/cursor.hpp"
#include "redact/policy/address.hpp"
#include "redact/policy/paths.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/line.hpp"

namespace gpuforensics::redact {
namespace {

/// Of the launchers' and loggers' prefixes in front of NCCL's own.
constexpr std::size_t longest_prefix = 256;

std::size_t label_count(std::string_view name) { return std::count(name.begin(), name.end(), '.') + 1; }

std::string_view suffix_of(const Policy& policy, std::string_view name) {
  const std::string_view strong = listed_tail(policy.domain_suffixes, name);
  return strong.empty() ? listed_tail(policy.weak_domain_suffixes, name) : strong;
}

bool can_be_host(std::string_view name) {
  static const base::Regex other_thing(
      R"(0x[0-9a-f]+|[\d.]+(?:e-?\d+|[a-z]{1,3})?|[\d_-]+|(?:local_?)?rank_?\d+|)"
      R"((?:eth|ib|bond|mlx\d_|cuda|numa)\d{1,2}|(?:o2ib|tcp)\d*|.*-(?:mdt|ost)[0-9a-f]{4}.*|)"
      R"((?:x86_64|aarch64|powerpc64le|i[36]86|arm)-.*(?:linux|gnu|elf).*)");
  return name.size() >= 2 && name.size() <= 63 && base::is_alnum(name.front()) && !other_thing.matches(name);
}

void accept_short_host(SearchPass& search, std::string_view part, ValueCheck check) {
  std::string name = base::lower(part);
  if (const auto address = address_in_host_name("ip-" + name); address && !address->is_universal()) {
    return search.add(Class::address, part, address->text(),
                      ValueNotation::dashed);  // as in a pod's DNS name
  }
  if (!can_be_host(name) || search.policy.anonymous.contains(name) || class_of_alias(part)) return;
  if (address_in_host_name(name) || is_exception_name(part)) return;  // it has the alias of its address
  if (check == ValueCheck::numbered && std::none_of(name.begin(), name.end(), base::is_digit)) return;
  if (check != ValueCheck::any && search.policy.common.contains(name)) return;
  search.add(Class::host, part, std::move(name));
}

/// A short name, a DNS name, or an address, which has finders of its own.
void accept_host(SearchPass& search, std::string_view part, ValueCheck check) {
  while (!part.empty() && !base::is_alnum(part.back())) part.remove_suffix(1);
  const std::size_t dot = part.find('.');
  if (dot == std::string_view::npos) return accept_short_host(search, part, check);
  const std::string name = base::lower(part);
  const std::string_view tail = std::string_view(name).substr(dot + 1);
  if (base::is_digit(byte_at(name, name.rfind('.') + 1))) return;
  if (!listed_tail(search.policy.public_domains, name).empty()) return;
  if (const std::string_view shared = listed_tail(search.policy.shared_domains, name); !shared.empty()) {
    if (shared == name || address_in_host_name(name.substr(0, dot))) return;
    const bool is_machine = base::contains(name, ".internal");
    if (!is_machine && search.policy.vocabulary.is_public_folder(name.substr(0, dot))) return;
    accept_value(search, is_machine ? Class::host : Class::account, part.substr(0, dot), ValueCheck::text);
    return;
  }
  const std::string_view suffix = suffix_of(search.policy, name);
  const bool is_site_suffix = suffix == "local" || suffix == "localdomain" || suffix == "lan";
  if (suffix == tail && !is_site_suffix) return accept_domain(search, part);
  const std::size_t before = search.matches.size();
  accept_short_host(search, part.substr(0, dot), suffix.empty() ? check : ValueCheck::any);
  if (!suffix.empty() || search.matches.size() > before || address_in_host_name(name.substr(0, dot))) {
    accept_domain(search, part.substr(dot + 1));
  }
}

}  // namespace

std::size_t hostlist_end(std::string_view text, std::size_t at) {
  for (;;) {
    at = run_end(text, at, [](char c) { return is_name_char(c) && c != '.'; });
    if (byte_at(text, at) != '[') return at;
    const std::size_t close =
        run_end(text, at + 1, [](char c) { return base::is_digit(c) || c == ',' || c == '-'; });
    if (close == at + 1 || byte_at(text, close) != ']') return at;
    at = close + 1;
  }
}

void accept_hosts(SearchPass& search, std::string_view part, ValueCheck check) {
  if (base::contains(part, "://")) return;  // a URL has a pattern of its own
  do {
    if (const std::size_t user = run_end(part, 0, is_name_char); byte_at(part, user) == '@') {
      accept_value(search, Class::user, part.substr(0, user));
      part.remove_prefix(user + 1);
    }
    const std::string_view list = part.substr(0, hostlist_end(part, 0));
    if (base::contains(list, "[") && base::is_alnum(list.front())) {
      if (!class_of_alias(std::string(list.substr(0, list.find('['))) + "1")) {
        search.add(Class::host, list, base::lower(list), ValueNotation::hostlist);
      }
      part.remove_prefix(list.size());
      if (base::take(part, ".")) accept_domain(search, base::take_while(part, is_name_char));
    } else {
      accept_host(search, base::take_while(part, is_name_char), check);
    }
    if (base::take(part, ":")) base::take_while(part, [](char c) { return base::is_digit(c) || c == ':'; });
  } while (base::take_one_of(part, ",;") && (base::take_spaces(part), check = ValueCheck::numbered, true));
}

void accept_domain(SearchPass& search, std::string_view part) {
  part = base::take_while(part, is_name_char);
  while (!part.empty() && !base::is_alnum(part.back())) part.remove_suffix(1);
  const Policy& policy = search.policy;
  const std::string name = base::lower(part);
  const std::string_view suffix = suffix_of(policy, name);
  if (name.empty() || name == suffix || class_of_alias(part) ||
      base::is_digit(byte_at(name, name.rfind('.') + 1)) || policy.anonymous.contains(name) ||
      policy.common.contains(name) || !listed_tail(policy.public_domains, name).empty() ||
      !listed_tail(policy.shared_domains, name).empty()) {
    return;
  }
  search.add(Class::domain, part, name);
  // The labels name the organisation and its sites, and turn up elsewhere on their own.
  for (const std::string_view label :
       base::split(std::string_view(name).substr(0, name.size() - suffix.size()), '.')) {
    if (label != name && spread_of(policy, Class::domain, label) != Spread::nowhere) {
      search.add(Class::domain, part, std::string(label), ValueNotation::plain, Use::learn);
    }
  }
}

std::size_t find_domain_name(SearchPass& search, std::size_t at) {
  const std::string_view text = search.text;
  if (base::is_alnum(byte_at(text, at))) return at;
  std::size_t begin = name_begin(text, at);
  // Only the last label can be the suffix: not "com" in java.com.Main, nor in a file called a.com.log.
  const std::string_view after = text.substr(at, 8);
  const bool is_file = after.starts_with(".log") || after.starts_with(".txt") || after.starts_with(".out") ||
                       after.starts_with(".err") || after.starts_with(".json");
  if (after.size() > 1 && after.front() == '.' && base::is_alpha(after[1]) && !is_file) return at;
  if (byte_at(text, at) == '(') return at;
  if (const std::size_t gap = search.slice(begin, at).rfind('_'); gap != std::string_view::npos) {
    if (search.slice(begin, begin + gap).find('.') != std::string_view::npos) return at;  // a module's path
    begin += gap + 1;
  }
  const bool lacks_host = !base::is_alnum(text[begin]);
  while (begin < at && !base::is_alnum(text[begin])) ++begin;

  const std::string_view part = search.slice(begin, at);
  const std::string name = base::lower(part);
  const std::string_view strong = listed_tail(search.policy.domain_suffixes, name);
  if (label_count(name) < 2) return at;
  if (strong.empty()) {
    if (after.starts_with('-') || after.starts_with('_')) return at;
    const bool is_numbered = name.find_first_of("0123456789-") != std::string::npos;
    const bool has_port = byte_at(text, at) == ':' && base::is_digit(byte_at(text, at + 1));
    const bool is_registry = byte_at(text, at) == '/' && label_count(name) >= 3;
    if (!has_port && !is_registry && !(is_numbered && label_count(name) >= 3)) return at;
  }
  lacks_host ? accept_domain(search, part) : accept_host(search, part, ValueCheck::any);
  return at;
}

std::size_t find_hostlist(SearchPass& search, std::size_t at) {
  const std::size_t bracket = search.text.rfind('[', at - 1);
  std::size_t begin = name_begin(search.text, bracket);
  begin += search.slice(begin, bracket).rfind('.') + 1;
  const std::size_t end = hostlist_end(search.text, begin);
  if (end > bracket && begin < bracket) {
    const std::string_view list = search.slice(begin, end);
    search.add(Class::host, list, base::lower(list), ValueNotation::possible_hostlist);
  }
  return std::max(at, end);
}

std::size_t find_nccl_host(SearchPass& search, std::size_t at) {
  // HOST:PID:TID [DEVICE] comes before the anchor, and in a warning a source position lies between them.
  const std::string_view text = search.text;
  const auto in_position = [](char c) { return c != ']' && c != '\n'; };
  const std::size_t close = run_begin(text, at - 10, in_position);
  std::size_t end = run_begin(
                        text, close, [](char c) { return c != ' '; }, 8) -
                    1;
  if (byte_at(text, close - 1) != ']' || byte_at(text, end) != ' ') return at;
  for (int number = 0; number < 2; ++number) {
    const std::size_t digits = run_begin(text, end, base::is_digit);
    if (digits == end || byte_at(text, digits - 1) != ':') return at;
    end = digits - 1;
  }
  const std::string_view host = search.slice(name_begin(text, end), end);
  // These lines are most of a log, so a host is noted once and left to be replaced like any learned value.
  if (search.nccl_hosts.contains(host)) return at;
  // Behind another process's unfinished line, the name may start with that line's last letters.
  const std::size_t line = line_begin(text, search.offset_of(host), longest_prefix);
  search.is_guessing =
      search.offset_of(host) > line && scan::unwrap(search.slice(line, at)).host.data() != host.data();
  const std::size_t before = search.matches.size();
  accept_host(search, host, ValueCheck::any);
  if (search.matches.size() == before) {
    search.nccl_hosts.insert(host);
  } else if (Match& match = search.matches.back();
             !match.is_guess && match.value.size() == host.size() &&
             spread_of(search.policy, match.what, match.value) >= Spread::word) {
    match.use = Use::learn;
    search.nccl_hosts.insert(host);
  }
  return at;
}

}  // namespace gpuforensics::redact
