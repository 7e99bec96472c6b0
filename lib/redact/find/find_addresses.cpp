// IP addresses, GIDs, MACs and GUIDs, by their shape alone.
#include <algorithm>

#include "base/cursor.hpp"
#include "redact/policy/address.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

void add_address(SearchPass& search, std::string_view part, const Address& address, ValueNotation form) {
  if (!address.is_universal()) search.add(Class::address, part, address.text(), form);
}

/// Where a run of digits and punctuation really starts, after the digits of an escape such as %20.
std::size_t skip_escape_digits(std::string_view text, std::size_t begin, std::size_t end) {
  for (std::size_t at = begin + 1; at < std::min(begin + 5, end); ++at) {
    if (base::is_alnum(text[at - 1]) && starts_word(text, at)) return at;
  }
  return begin;
}

enum class DottedNumbers { address, likely_address, version };

/// What the text around the four dotted numbers between `begin` and `end` says that they are.
DottedNumbers read_context(const Policy& policy, std::string_view text, std::size_t begin, std::size_t end,
                           const Address& address) {
  static const base::Regex after_address(R"(^(?::\d{2,5}\b|<\d+>|/\d{1,2}(?:\s|$)))");
  static const base::Regex after_version(
      R"(^(?:\+\w|\.(?:post|dev|dist-info|tar|whl)|-(?:py|cp|\d(?:ubuntu|\.el|\b))|rc\d))");
  const std::size_t line = line_begin(text, begin, 96);
  const std::string_view before = text.substr(line, begin - line);
  const std::string_view after = text.substr(end, 12);
  if (after_address.occurs_in(after) || policy.before_address.occurs_in(before))
    return DottedNumbers::address;
  if (policy.before_version.occurs_in(before)) return DottedNumbers::version;
  if (address.is_private_ipv4() || (address.low >> 16 & 255) > 99) return DottedNumbers::likely_address;
  const bool is_version = after_version.occurs_in(after) ||
                          ((address.low >> 24 & 255) < 32 && policy.before_likely_version.occurs_in(before));
  return is_version ? DottedNumbers::version : DottedNumbers::likely_address;
}

void find_dotted_ipv4(SearchPass& search, std::string_view run) {
  while (run.starts_with('.')) run.remove_prefix(1);
  while (run.ends_with('.')) run.remove_suffix(1);
  const std::vector<std::string_view> numbers = base::split(run, '.');
  if (numbers.size() != 4 && numbers.size() != 5) return;
  const std::string_view part = numbers.size() == 4 ? run : run.substr(0, run.rfind('.'));
  const std::optional<Address> address = Address::parse(part);
  // A fifth number is a port, as tcpdump writes it, only after a private address.
  if (!address || (numbers.size() == 5 && !address->is_private_ipv4())) return;
  const std::size_t begin = search.offset_of(part);
  const DottedNumbers numbers_are =
      read_context(search.policy, search.text, begin, begin + part.size(), *address);
  if (numbers_are == DottedNumbers::version)
    return search.add(Class::address, part, address->text(), ValueNotation::plain, Use::version);
  search.is_guessing = numbers_are == DottedNumbers::likely_address;
  add_address(search, part, *address, ValueNotation::plain);
}

/// Tries each place in a run of hex digits and colons at which a routable address or a GID can start.
bool find_ipv6(SearchPass& search, std::string_view run) {
  static const base::Regex start(
      R"((?i)(?:[23][0-9a-f]{3}|f[cd][0-9a-f]{2}|fe[89a-f]0|0000:0000|0:0|::ffff):)");
  std::vector<std::string_view> found;
  if (run.size() > 128 || !start.find(run, 0, found)) return false;
  std::string_view part = run.substr(found[0].data() - run.data());
  const std::size_t end = search.offset_of(run) + run.size();
  if (base::is_alpha(byte_at(search.text, end)) && !run.ends_with(':')) return false;
  if (byte_at(search.text, end) == '.' && base::is_digit(byte_at(search.text, end + 1)) &&
      base::contains(base::lower(part), "ffff:")) {
    return false;  // it ends in a dotted address, which is found as one
  }
  // A colon or a port may follow it.
  for (int attempt = 0; attempt < 2; ++attempt, part = part.substr(0, part.rfind(':'))) {
    if (const std::optional<Address> address = Address::parse(part)) {
      add_address(search, part, *address, ValueNotation::ipv6);
      return true;
    }
  }
  return false;
}

/// `groups` are consecutive, and all of two digits or all of four.
void accept_groups_of_bytes(SearchPass& search, const std::vector<std::string_view>& groups) {
  const auto span = [&](std::size_t first, std::size_t count) {
    const std::string_view last = groups[first + count - 1];
    return search.slice(search.offset_of(groups[first]), search.offset_of(last) + last.size());
  };
  const std::size_t count = groups.size();
  if (count == 4 && groups[0].size() == 4) accept_value(search, Class::guid, span(0, 4));
  if (count < 6 || groups[0].size() != 2) return;
  const std::string digits = hex_digits(span(0, count));
  const bool may_be_date =
      base::contains(span(0, 2), "-") && std::all_of(digits.begin(), digits.end(), base::is_digit);
  // An ATA command's registers follow its code and a slash: "ef/10:06:00:00:00:00".
  const std::size_t begin = search.offset_of(groups[0]);
  if (byte_at(search.text, begin - 1) == '/' && base::is_hex(byte_at(search.text, begin - 2)) &&
      base::is_hex(byte_at(search.text, begin - 3)) && !base::is_alpha(byte_at(search.text, begin - 4)))
    return;
  if (count == 8) {
    accept_value(search, Class::guid, span(0, 8));
  } else if ((count == 6 || count == 7) && !may_be_date) {
    accept_value(search, Class::mac, span(count - 6, 6));
  } else if (count == 14) {  // a firewall's log: destination, source and type
    accept_value(search, Class::mac, span(0, 6));
    accept_value(search, Class::mac, span(6, 6));
  } else if (count == 20 || (count == 16 && (digits.starts_with("fe80") || digits.starts_with("0000")))) {
    // A GID, alone or at the end of an IPoIB link address.
    const std::string_view gid = std::string_view(digits).substr(digits.size() - 32);
    const Address address{base::parse_hex(gid.substr(0, 16)).value_or(0),
                          base::parse_hex(gid.substr(16)).value_or(0)};
    add_address(search, span(count - 16, 16), address, ValueNotation::hex);
  }
}

void find_hardware_addresses(SearchPass& search, std::string_view run, char separator) {
  std::vector<std::string_view> groups;
  for (const std::string_view group : base::split(run, separator)) {
    if (!groups.empty() && group.size() != groups[0].size()) {
      accept_groups_of_bytes(search, groups);
      groups.clear();
    }
    groups.push_back(group);
  }
  accept_groups_of_bytes(search, groups);
}

}  // namespace

std::size_t find_ipv4(SearchPass& search, std::size_t at) {
  const std::string_view text = search.text;
  const auto in_run = [](char c) { return base::is_digit(c) || c == '.'; };
  const std::size_t end = run_end(text, at, in_run);
  std::string_view run = search.slice(skip_escape_digits(text, run_begin(text, at, in_run), end), end);
  // The digits of a name before it, as in rank3.10.0.0.1.log, are not its first number.
  if (!starts_word(text, search.offset_of(run)) && std::count(run.begin(), run.end() - 1, '.') > 3) {
    base::take_while(run, base::is_digit);
  }
  find_dotted_ipv4(search, run);
  return end;
}

std::size_t find_dashed_ipv4(SearchPass& search, std::size_t at) {
  std::size_t end = at - 1;
  for (int number = 0; number < 4; ++number) {
    if (byte_at(search.text, end) != '-') return at;
    end = run_end(search.text, end + 1, base::is_digit);
  }
  const std::string_view part = search.slice(at, end);
  if (const auto address = Address::parse(base::replace_all(part, "-", "."))) {
    add_address(search, part, *address, ValueNotation::dashed);
  }
  return end;
}

std::size_t find_hex_groups(SearchPass& search, std::size_t at) {
  const char separator = search.text[at - 3] == '-' ? '-' : ':';
  const auto in_run = [separator](char c) { return base::is_hex(c) || c == separator; };
  const std::size_t end = run_end(search.text, at, in_run);
  const std::string_view run =
      search.slice(skip_escape_digits(search.text, run_begin(search.text, at, in_run), end), end);
  if (run.size() < 6) return end;
  if (separator == '-' || !find_ipv6(search, run)) find_hardware_addresses(search, run, separator);
  return end;
}

std::size_t find_nccl_gid(SearchPass& search, std::size_t at) {
  std::string_view rest = search.text.substr(at);
  if (!base::take_number(rest) || !base::take(rest, " (")) return at;
  const std::size_t begin = search.offset_of(rest);
  const auto prefix = base::parse_hex(base::take_while(rest, base::is_hex));
  const auto id =
      base::take(rest, "/") ? base::parse_hex(base::take_while(rest, base::is_hex)) : std::nullopt;
  if (prefix && id) {
    add_address(search, search.slice(begin, search.offset_of(rest)),
                {__builtin_bswap64(*prefix), __builtin_bswap64(*id)}, ValueNotation::nccl_gid);
  }
  return at;
}

}  // namespace gpuforensics::redact
