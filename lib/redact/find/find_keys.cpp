// Values that their key or flag gives away.
#include <algorithm>
#include <optional>
#include <utility>

#include "base/cursor.hpp"
#include "redact/find/key_syntax.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// Other keys are looked for inside a bare value up to this size. It keeps a very long line linear.
constexpr std::size_t longest_searched_value = 1024;

std::string snake_case(std::string_view key) {
  std::string out;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const bool follows_acronym = base::is_upper(byte_at(key, i - 1)) && base::is_lower(byte_at(key, i + 1)) &&
                                 base::is_lower(byte_at(key, i + 2));
    const bool starts_hump =
        base::is_upper(key[i]) && (base::is_lower(byte_at(key, i - 1)) || follows_acronym);
    if ((starts_hump || !base::is_alnum(key[i])) && !out.empty() && out.back() != '_') out += '_';
    if (base::is_alnum(key[i])) out += base::to_lower(key[i]);
  }
  return out;
}

/// A short cut for the word that is on most lines of a training log: "512 tokens", "tokens=512", "tokens/s".
bool is_count_of_tokens(std::string_view text, std::size_t at) {
  if (byte_at(text, at) != 's' || !text.substr(0, at).ends_with(" token")) return false;
  const char next = byte_at(text, at + 1);
  return next == '='
             ? base::is_digit(byte_at(text, at + 2)) && run_end(text, at + 2, base::is_alnum) < at + 14
             : next == ',' || next == '/' || next == '\n';
}

class ValueReader {
 public:
  ValueReader(SearchPass& search, const SettingKey& key, const KeyRule& rule, std::string_view rest)
      : search_(search), key_(key), rule_(rule), what_(rule.what.value()), rest_(rest) {
    line_ = line_begin(search.text, key.begin, 256);
    const std::string_view lead = base::trim(search.slice(line_, key.begin));
    starts_line_ = lead.empty() || lead == "-" || lead == "export";
  }

  /// Returns the offset up to which no other key need be looked at.
  std::size_t read() {
    take_padding(search_.text, rest_);
    if (key_.joint == KeySeparator::element) {
      read_element();
    } else if (key_.joint == KeySeparator::assignment && starts_block()) {
      read_block();
    } else if (key_.joint != KeySeparator::space && base::take(rest_, "[")) {
      read_list();
    } else if (what_ == Class::secret && rest_.starts_with('{')) {
      read_members(rest_.substr(
          0, std::min(rest_.substr(0, longest_searched_value * 4).find('}'), longest_searched_value * 4)));
    } else if (!read_quoted()) {
      const std::size_t before = rest_.size();
      read_bare();
      if (before - rest_.size() > longest_searched_value) return search_.offset_of(rest_);
    }
    return took_secret_ ? search_.offset_of(rest_) : key_.end;
  }

 private:
  void accept(std::string_view value, ValueCheck at_least = ValueCheck::any,
              ValueNotation form = ValueNotation::plain) {
    if (what_ == Class::secret) value = without_scheme(value);
    if (value.empty()) return;
    const ValueCheck strictest = what_ == Class::secret ? ValueCheck::random : ValueCheck::numbered;
    const ValueCheck check = key_.joint == KeySeparator::space ? strictest : std::max(rule_.check, at_least);
    search_.is_guessing =
        search_.is_guessing || (key_.joint == KeySeparator::space && is_name(what_) && what_ != Class::host);
    const std::size_t before = search_.matches.size();
    accept_value(search_, what_, value, check, form);
    if (search_.matches.size() == before) return;
    took_secret_ = what_ == Class::secret;
    if (rule_.is_owner)
      search_.add(what_, value, search_.matches[before].value, ValueNotation::plain, Use::owner);
  }

  /// The secret in "Bearer …" is what follows the word.
  static std::string_view without_scheme(std::string_view value) {
    static const base::Regex scheme("(?i)^(?:bearer|basic|token|apikey|negotiate|ntlm)(?: +|%20|\\+)");
    std::vector<std::string_view> found;
    return scheme.find(value.substr(0, 16), 0, found) ? value.substr(found[0].size()) : value;
  }

  void read_element() {
    take_white_space(rest_);
    const bool is_raw = base::take(rest_, "<![CDATA[");
    const std::string_view line =
        rest_.substr(0, run_end(rest_, 0, [&](char c) { return !is_line_break(c) && (is_raw || c != '<'); }));
    // In a usage text, <TOKEN> is not an element.
    if (!is_raw && !rest_.substr(line.size()).starts_with("</") && base::contains(base::trim(line), " "))
      return;
    accept(base::trim(is_raw ? line.substr(0, line.find("]]>")) : line));
  }

  bool read_quoted() {
    std::string_view rest = rest_;
    if (!base::take(rest, "SecretStr(")) base::take_one_of(rest, "bruf$");
    const std::string_view quote = take_quote(rest);
    if (quote.empty()) return false;
    // In "--key=" or "echo key: ", the mark closes a string that the key is in.
    if (is_one_of(byte_at(rest, 0), ",}])") && byte_at(search_.text, key_.end) != quote.back() &&
        !base::is_alnum(byte_at(rest, 1))) {
      return true;
    }
    const std::string_view value = take_quoted(rest, quote);
    rest_ = rest;
    if (key_.joint != KeySeparator::flag || !value.starts_with("--")) accept(value);
    return true;
  }

  /// Under a key such as "secrets" or "cookies", whatever looks generated is one, whatever its own key.
  void read_members(std::string_view members) {
    const auto in_token = [](char c) { return is_name_char(c) || is_one_of(c, "+/=~"); };
    const std::size_t start = search_.offset_of(members);
    const std::size_t done =
        std::exchange(search_.members_end, std::max(search_.members_end, start + members.size()));
    for (std::size_t begin = done - std::min(done, start); begin < members.size();) {
      const std::size_t end = run_end(members, begin, in_token);
      accept_value(search_, Class::secret, members.substr(begin, end - begin), ValueCheck::random);
      begin = end + 1;
    }
  }

  void read_list() {
    if (is_mask(what_) && base::is_digit(byte_at(rest_, 0))) {
      return accept(base::take_while(rest_, [](char c) { return base::is_digit(c) || c == ',' || c == ' '; }),
                    ValueCheck::any, is_json() ? ValueNotation::number : ValueNotation::plain);
    }
    do {
      take_white_space(rest_);
      if (!read_quoted() && !is_one_of(byte_at(rest_, 0), "{[]") && !is_mask(what_)) {
        rest_ = without_scheme(rest_);
        accept(base::take_while(rest_, is_name_char), ValueCheck::text);
      }
    } while (base::take(rest_, ","));
  }

  bool is_json() const { return byte_at(search_.text, key_.end) == '"'; }

  bool starts_block() const {
    const std::string_view line = base::trim(rest_.substr(0, line_end(rest_.substr(0, 8), 0)));
    if (line.empty()) return is_line_break(byte_at(rest_, 0));
    return line.size() <= 3 && is_one_of(line[0], "|>") &&
           line.find_first_not_of("|>+-123456789") == std::string_view::npos;
  }

  /// Whether `lead` is blank, or is the launcher's prefix that the key's own line has.
  bool has_keys_prefix(std::string_view lead) const {
    const std::string_view own = search_.slice(line_, key_.begin);
    return std::equal(lead.begin(), lead.end(), own.begin(), own.end(), [](char a, char b) {
      return a == b || (base::is_digit(a) && base::is_digit(b)) || (is_blank(a) && !base::is_alnum(b));
    });
  }

  /// The lines below a key that are indented further: a YAML block, or a value or list on lines of its own.
  void read_block() {
    const bool is_scalar = !is_line_break(byte_at(rest_, 0));
    const std::size_t column = key_.begin - line_;
    bool has_members = false;
    for (std::size_t end = rest_.find('\n'); end != std::string_view::npos; end = rest_.find('\n')) {
      const std::string_view line = rest_.substr(end + 1, line_end(rest_, end + 1) - end - 1);
      const std::string_view lead = line.substr(0, column);
      std::string_view value = base::trim(line.substr(lead.size()));
      const bool is_item = !is_scalar && base::take(value, "- ");
      if (!base::trim(line).empty()) {
        if (!has_keys_prefix(lead) || (!is_item && !is_blank(byte_at(line, column)))) return;
        has_members =
            has_members ||
            (!is_scalar && (base::contains(value, ": ") || value.ends_with(':') || starts_with_key(value)));
        if (has_members && what_ != Class::secret) return;
      } else if (!is_scalar) {
        return;
      }
      rest_.remove_prefix(end + 1 + line.size());
      if (has_members) {
        read_members(value);
        took_secret_ = false;
        continue;
      }
      if (const std::string_view quote = is_scalar ? std::string_view() : take_quote(value); !quote.empty()) {
        value = take_quoted(value, quote);
      }
      if (!value.starts_with("-----")) accept(value, is_scalar ? ValueCheck::any : ValueCheck::text);
    }
  }

  void read_bare() {
    if (is_mask(what_) || is_one_of(byte_at(rest_, 0), "{") ||
        (key_.joint == KeySeparator::flag && rest_.starts_with("--")))
      return;
    if (what_ == Class::secret) rest_ = without_scheme(rest_);
    const bool is_setting = starts_line_ && key_.joint == KeySeparator::assignment;
    const bool takes_line = is_setting && (key_.is_spaced || search_.text[key_.end] == ':');
    std::string_view value =
        take_bare(rest_, key_.joint, is_setting && what_ == Class::secret && !takes_line);
    if (takes_line && what_ == Class::secret && rule_.check == ValueCheck::any && !value.empty()) {
      // In YAML and INI files a value runs to the end of its line.
      std::string_view tail = rest_.substr(0, line_end(rest_, 0));
      tail = tail.substr(0, std::min({tail.find(" #"), tail.find(" ;"), tail.find('\x1b')}));
      if (!base::trim(tail).empty() && tail != "," && !base::contains(tail, ": ") &&
          !base::contains(value, "(")) {
        value = base::trim(std::string_view(value.data(), value.size() + tail.size()));
        rest_.remove_prefix(tail.size());
      }
    }
    if (is_prose_or_code(value)) return;
    // In "workspace: Ninja build failed", the colon is a sentence's.
    const bool is_in_sentence =
        search_.text[key_.end] == ':' && rest_.starts_with(' ') && base::is_lower(byte_at(rest_, 1));
    const bool may_be_code =
        key_.is_spaced && search_.text[key_.end] != ':' && is_name(what_) && !starts_line_;
    search_.is_guessing = (is_in_sentence || may_be_code) && what_ != Class::host && !looks_random(value);
    accept(value, ValueCheck::any,
           is_json() && base::parse_double(value) ? ValueNotation::number : ValueNotation::plain);
    if (took_secret_ && take_continuation(search_.text, rest_) && !is_blank(byte_at(rest_, 0)))
      accept(take_bare(rest_, key_.joint, false));  // the rest of a value that a backslash split
  }

  /// As in "invalid token: expired", f(host=master_addr), or any line of source that a traceback quotes.
  bool is_prose_or_code(std::string_view value) {
    static const base::Regex expression(R"([A-Za-z_][A-Za-z_]*(?:\.\w+)*(?:[(\[].*)?)");
    static const base::Regex frame(R"(File "[^"]+", line \d+.*\n$)");
    const std::string word = base::lower(value);
    if (word == base::lower(search_.slice(key_.begin, key_.end))) return true;
    if (search_.policy.common.contains(word)) {
      const bool is_mid_sentence = search_.text[key_.end] == ':' && !starts_line_;
      return is_mid_sentence ||
             (what_ == Class::secret && rule_.check != ValueCheck::any && key_.joint != KeySeparator::flag);
    }
    if (looks_random(value) || !expression.matches(value)) return false;
    if (value.ends_with("()") || (key_.is_spaced && base::contains(value, "(") && base::contains(value, "_")))
      return true;
    if (what_ != Class::secret && base::contains(value, "_") && rule_for(search_, value) == &rule_)
      return true;
    return frame.occurs_in(
        search_.slice(line_begin(search_.text, line_ - std::min<std::size_t>(line_, 1), 512), line_));
  }

  SearchPass& search_;
  const SettingKey& key_;
  const KeyRule& rule_;
  Class what_;
  std::string_view rest_;
  std::size_t line_ = 0;
  bool starts_line_ = false;
  bool took_secret_ = false;
};

}  // namespace

const KeyRule* rule_for(SearchPass& search, std::string_view key) {
  const auto [entry, is_new] = search.memory.rule_of_key.try_emplace(base::Hash{}(key), nullptr);
  if (is_new) {
    const std::string name = snake_case(key);
    const auto& rules = search.policy.keys;
    const auto rule =
        std::find_if(rules.begin(), rules.end(), [&](const KeyRule& r) { return r.key.matches(name); });
    if (rule != rules.end() && rule->what) entry.value() = &*rule;
  }
  return entry->second;
}

std::size_t find_keyed_value(SearchPass& search, std::size_t at) {
  if (is_count_of_tokens(search.text, at)) return at;
  SettingKey key{.end = run_end(search.text, at, is_name_char)};
  const std::size_t run = key.end;
  while (key.end > at && search.text[key.end - 1] == '.') --key.end;
  key.begin = name_begin(search.text, key.end);
  if (key.begin == key.end || key.end - key.begin > 128) return run;
  const KeyRule* rule = rule_for(search, search.slice(key.begin, key.end));
  if (rule == nullptr) return run;

  // A URL's user may be called x-access-token, and what follows it has a pattern of its own.
  if (search.slice(0, key.begin).ends_with("://") || search.slice(0, key.begin).ends_with("://$")) return run;
  std::string_view rest = search.text.substr(key.end);
  const std::optional<KeySeparator> joint = take_joint(search.text, key, rest);
  if (!joint || (*joint == KeySeparator::space && is_mask(rule->what.value()))) return run;
  // In the table of nvidia-smi topo, NODE is a kind of link, and so is the cell beside it.
  if (*joint == KeySeparator::space && search.slice(key.begin, key.end) == "NODE") return run;
  key.joint = *joint;
  return std::max(run, ValueReader(search, key, *rule, rest).read());
}

}  // namespace gpuforensics::redact
