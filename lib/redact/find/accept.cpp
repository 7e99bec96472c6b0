// Turns what a rule found into values: checks it, takes it apart and gives each part its one spelling.
#include <algorithm>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/hostlist.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

bool is_number(std::string_view text) {
  return std::all_of(text.begin(), text.end(), base::is_digit) || base::parse_double(text).has_value();
}

/// Stands for a value that is not there: $HF_TOKEN, ${{ secrets.X }}, <your key>, ****, an alias.
bool is_placeholder(std::string_view text) {
  static const base::Regex placeholder(
      R"(\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$[{(].*|\{\{.*|\{[\w.]*\}|%\(?\w*\)?s|<[\w .'-]*(?:>,?)?|[*xX#.?_=-]+|)"
      R"((?i:\[?(?:redacted|hidden|masked|filtered)\]?)|\(\w+ removed\)|os\.(?:environ|getenv).*|)"
      R"((?:self|args|cfg|config|opts?|settings|kwargs)\.[a-z_.]+(?:\(.*)?)");
  return (placeholder.matches(text) && !(text.starts_with('<') && looks_random(text))) ||
         class_of_alias(text);
}

/// "user:password" in base64, as HTTP and container registries send it, teaches both.
void learn_basic_credentials(SearchPass& search, std::string_view part) {
  const std::optional<std::string> decoded = decode_base64(part);
  const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
  if (!decoded || !std::all_of(decoded->begin(), decoded->end(), is_printable)) return;
  std::string password = decoded->substr(decoded->find(':') + 1);
  if (password.size() >= 8)
    search.add(Class::secret, part, std::move(password), ValueNotation::plain, Use::learn);
}

void accept_secret(SearchPass& search, std::string_view part, ValueCheck check, ValueNotation form) {
  std::string value = unescape(part);
  // Where the key leaves no doubt, "admin" is a password too.
  static const base::Regex no_value(
      "(?i)none|null|nil|true|false|yes|no|on|off|n/?a|unknown|undefined|unset|not(?: set)?|empty|"
      "default|optional|required|(?:en|dis)abled|str|string");
  if (check == ValueCheck::any ? no_value.matches(value)
                               : search.policy.anonymous.contains(base::lower(value)))
    return;
  if (is_placeholder(value) || is_exception_name(value) ||
      (check != ValueCheck::any && is_plain_evidence(value)))
    return;
  if (std::none_of(value.begin(), value.end(), [](char c) { return base::is_alnum(c) || (c & 0x80) != 0; }))
    return;
  if (check == ValueCheck::text && (value.size() < 4 || (is_number(value) && value.size() < 12))) return;
  static const base::Regex path(R"([~.]?/[\w./@+-]*)");
  if ((check == ValueCheck::random || (check == ValueCheck::text && path.matches(value))) &&
      !looks_random(value))
    return;
  // What looks like an escape may be the secret's own text.
  if (value != part) search.add(Class::secret, part, std::string(part), ValueNotation::plain, Use::learn);
  search.add(Class::secret, part, std::move(value), form);
  learn_basic_credentials(search, part);
}

void accept_name(SearchPass& search, Class what, std::string_view part, ValueCheck check) {
  if (search.policy.anonymous.contains(part)) return;
  while (!part.empty() && is_one_of(part.back(), ".-_")) part.remove_suffix(1);
  std::string value = base::lower(unescape(part));
  if (value.empty() || value.size() > 255 || search.policy.anonymous.contains(value)) return;
  if (is_placeholder(part) || (is_number(value) && value.size() < 9) || base::is_ip_address(value) ||
      is_plain_evidence(part))
    return;
  if (check == ValueCheck::numbered && std::none_of(value.begin(), value.end(), base::is_digit)) return;
  // Whoever is called "mark" is still a user where a key or a column says so.
  const bool is_stated = check == ValueCheck::any || (what == Class::user && !search.is_guessing);
  if (!is_stated && search.policy.common.contains(value)) return;
  const bool is_one_word = std::all_of(part.begin(), part.end(), base::is_alpha);
  if ((search.is_guessing || (what == Class::name && is_one_word)) &&
      search.policy.vocabulary.is_public(part))
    return;
  if (what != Class::user && what != Class::word && search.policy.vocabulary.is_public_model(part)) return;
  search.add(what, part, std::move(value));
}

/// Each item of "ann,bob", without what follows it in "ann(1001)" or "ann@example.org".
void accept_names(SearchPass& search, Class what, std::string_view part, ValueCheck check) {
  const auto in_name = [](char c) { return is_name_char(c) || c == '+' || (c & 0x80) != 0; };
  if (part.starts_with('/') || base::contains(part, what == Class::name ? "/" : "://")) return;
  const bool is_full_name =
      what == Class::user && base::is_upper(part.front()) && base::words(part).size() <= 4 &&
      std::all_of(part.begin(), part.end(), [&](char c) { return in_name(c) || c == ' '; });
  if (is_full_name || (what == Class::name && !base::contains(part, ",")))
    return accept_name(search, what, part, check);
  do {
    accept_name(search, what, base::take_while(part, in_name), check);
  } while (base::take_one_of(part, what == Class::bucket ? "," : ",/"));
}

/// A path or a repository is left to the sieve, which replaces each component where it stands.
void accept_dataset(SearchPass& search, std::string_view part, ValueCheck check) {
  if (part.find_first_of("/ (") != std::string_view::npos) return;
  do {
    std::string_view name = base::take_while(part, [](char c) { return is_name_char(c) || (c & 0x80) != 0; });
    const std::size_t dot = name.rfind('.');
    if (dot != std::string_view::npos && base::is_alpha(byte_at(name, dot + 1))) name = name.substr(0, dot);
    if (!name.starts_with('.')) accept_name(search, Class::dataset, name, check);
  } while (base::take_one_of(part, ",:"));
}

void accept_hardware(SearchPass& search, Class what, std::string_view part) {
  if (!base::take(part, "0x")) base::take(part, "0X");
  part = base::take_while(part, [](char c) { return base::is_hex(c) || is_one_of(c, ":-."); });
  std::string digits = hex_digits(part);
  if (what == Class::guid && digits.size() >= 13 && digits.size() < 16)
    digits.insert(0, 16 - digits.size(), '0');
  const std::size_t wanted = what == Class::mac ? 12 : what == Class::guid ? 16 : 32;
  if (digits.size() != wanted || digits.find_first_not_of(digits.front()) == std::string::npos) return;
  // NCCL's topology file prints a GUID as a little-endian number.
  const bool is_reversed = search.slice(0, search.offset_of(part)).ends_with(" guid=\"0x");
  search.add(what, part, is_reversed ? reverse_hex_bytes(digits) : digits,
             is_reversed ? ValueNotation::reversed_hex : ValueNotation::hex);
}

/// A board's can hold several: "/7QXK2M3/CN7016343B0091/".
void accept_serial(SearchPass& search, std::string_view part) {
  base::take_one_of(part, "/.");
  do {
    const std::string_view serial =
        base::take_while(part, [](char c) { return base::is_alnum(c) || c == '-'; });
    // "0000:00:14.0" is what the kernel gives as the serial number of a USB controller.
    if (serial.size() >= 5 && serial.size() <= 64 &&
        serial.find_first_of("123456789") != std::string_view::npos)
      search.add(Class::serial, serial, std::string(serial));
  } while (base::take_one_of(part, "/."));
}

void accept_by_class(SearchPass& search, Class what, std::string_view part, ValueCheck check,
                     ValueNotation form) {
  switch (what) {
    case Class::secret:
      return accept_secret(search, part, check, form);
    case Class::host:
    case Class::address:
      return accept_hosts(search, part, check);
    case Class::domain:
      return accept_domain(search, part);
    case Class::user:
    case Class::bucket:
    case Class::account:
    case Class::name:
      return accept_names(search, what, part, check);
    case Class::dataset:
      return accept_dataset(search, part, check);
    case Class::word:
      return accept_name(search, what, part, check);
    case Class::mac:
    case Class::guid:
    case Class::uuid:
      return accept_hardware(search, what, part);
    case Class::serial:
      return accept_serial(search, part);
    default:
      if (!search.policy.anonymous.contains(base::lower(part)) && !part.starts_with(label_of(what))) {
        const bool is_json_array = what == Class::binary && part.starts_with('[');
        search.add(what, part, {}, is_json_array ? ValueNotation::number : form);
      }
  }
}

}  // namespace

void accept_value(SearchPass& search, Class what, std::string_view part, ValueCheck check,
                  ValueNotation form) {
  if (part.empty()) return;
  // The others are quickly checked, and what stands before a GUID says how to read it.
  if (what > Class::address) return accept_by_class(search, what, part, check, form);
  const std::uint64_t key = base::Hash{}(std::tuple(part, what, check, form, search.is_guessing));
  const std::size_t start = search.offset_of(part);
  if (const std::vector<Match>* known = base::lookup(search.memory.accepted, key)) {
    for (const Match& match : *known) {
      Match& again = search.matches.emplace_back(match);
      again.begin += start;
      again.end += start;
    }
    return;
  }
  const auto before = static_cast<std::ptrdiff_t>(search.matches.size());
  accept_by_class(search, what, part, check, form);
  std::vector<Match>& added = search.memory.accepted[key];
  added.assign(search.matches.begin() + before, search.matches.end());
  for (Match& match : added) {
    match.begin -= start;
    match.end -= start;
  }
}

bool is_plain_evidence(std::string_view text) {
  static const base::Regex evidence(
      R"([=<>~!]*v?\d+(?:\.\d+)+(?:[-+.]?[a-z]+[\d.]*|e[-+]\d+)*|0x[0-9a-fA-F]{1,16}|(?:\d+[dhm])+[\d.]+s)");
  return evidence.matches(text) || is_exception_name(text);
}

Spread spread_of(const Policy& policy, Class what, std::string_view value) {
  const std::string folded = base::lower(value);
  const bool only_letters = std::all_of(value.begin(), value.end(), base::is_alpha);
  if (what == Class::word) return value.size() >= 5 ? Spread::anywhere : Spread::word;
  if (policy.common.contains(folded) || policy.anonymous.contains(folded)) return Spread::nowhere;
  if (is_number(value)) return value.size() >= 8 ? Spread::word : Spread::nowhere;
  if (what == Class::secret && is_plain_evidence(value) && value.size() < 12) return Spread::nowhere;
  if (what == Class::host && !only_letters) {
    const std::string_view stem = std::string_view(folded).substr(0, folded.size() - 1);
    const bool is_like_a_device = base::is_digit(folded.back()) && policy.common.contains(stem);
    return value.size() < 5 || is_like_a_device ? Spread::exact_word : Spread::word;
  }
  // "train_data" is also a variable in every traceback, and a job may be called "llama-7b-finetune".
  const bool may_be_any_words = what == Class::name || what == Class::dataset;
  const bool is_identifier =
      std::all_of(value.begin(), value.end(), [](char c) { return base::is_alpha(c) || c == '_'; });
  if ((may_be_any_words || is_identifier) && policy.vocabulary.is_public(value)) return Spread::nowhere;
  if (value.size() < 4)
    return value.size() > 1 && what != Class::secret ? Spread::component : Spread::nowhere;
  return value.size() >= 8 ? Spread::anywhere : Spread::word;
}

}  // namespace gpuforensics::redact
