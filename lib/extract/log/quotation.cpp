#include "extract/log/quotation.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/cursor.hpp"
#include "base/hash_map.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

/// How many words before a string can introduce it: "failed with code 3 '...'".
constexpr std::size_t introducing_words = 3;
/// Strings within strings within strings are not worth telling apart.
constexpr int deepest_string = 3;
/// So many plain words in a row are a sentence and no prefix.
constexpr std::size_t words_of_a_sentence = 3;

/// Only a progress bar's redraws put more messages on one line.
constexpr std::size_t most_joined_messages = 64;

constexpr std::string_view failure_words =
    "error err exception exc failure failed fails fatal raised threw caught died crashed aborted reason"
    " cause warn traceback stacktrace callstack stderr returned cannot unable assertion";
/// The keys under which a structured log keeps its message.
constexpr std::string_view message_keys = "message msg log line details detail status event b";
/// Labels of text that a job reads, generates or looks for.
constexpr std::string_view sample_labels =
    "prompt sample question answer response completion generated generation prediction pred assistant"
    " human instruction example caption transcript hypothesis pattern patterns regex keywords hint tip "
    "decoded";
/// These label other things too, as in "user=ann", so they count only before a string or as the first word.
constexpr std::string_view vague_labels =
    "text user query reference target label input content document doc chosen rejected q a";
/// "Generated text:", "model output:".
constexpr std::string_view label_qualifiers = "generated decoded sample prompt model expected predicted";
constexpr std::string_view searching_commands = "grep egrep fgrep zgrep rg awk sed";
constexpr std::string_view statement_words = "raise throw assert if elif return";
/// Python's errors about a value, whose text repeats that value.
constexpr std::string_view value_errors =
    "KeyError ValueError TypeError IndexError AssertionError AttributeError NameError FileNotFoundError"
    " JSONDecodeError SyntaxError";

template <const std::string_view& list>
bool is_among(std::string_view word) {
  static const std::vector<std::string_view> words = base::words(list);
  static const base::HashSet<std::string_view> set(words.begin(), words.end());
  return set.contains(word);
}

bool is_name_character(char c) { return base::is_alnum(c) || c == '_'; }

/// A run of letters, digits and underscores that has a letter.
struct LeadWord {
  std::string_view text;
  std::size_t end = 0;

  /// In lower case: "error" of "last_error" and of "RuntimeError".
  std::string last_part() const {
    std::size_t start = text.size() - 1;
    while (start > 0 && text[start - 1] != '_' &&
           !(base::is_upper(text[start]) && base::is_lower(text[start - 1])))
      --start;
    return base::lower(text.substr(start));
  }

  bool tells_of_failure() const {
    // "expected_error" and "retry_on_error" name an error that has not happened.
    return is_among<failure_words>(last_part()) &&
           !base::contains_any(base::lower(text), {"on_", "expect", "ignore", "retry", "known", "inject"});
  }
};

std::vector<LeadWord> words_of_lead(std::string_view lead) {
  std::vector<LeadWord> words;
  for (std::string_view rest = lead; !rest.empty();) {
    base::take_while(rest, [](char c) { return !is_name_character(c); });
    const std::string_view word = base::take_while(rest, is_name_character);
    if (std::any_of(word.begin(), word.end(), base::is_alpha))
      words.push_back({word, lead.size() - rest.size()});
  }
  return words;
}

/// A string, from its opening quote to its closing one or to the end of the message.
struct QuotedString {
  std::size_t open = 0;
  std::size_t close = std::string_view::npos;
};

/// An apostrophe, an inch mark and a closing quote follow a letter or a digit. Only f"", r"" and b"" do too.
bool opens_string(std::string_view message, std::size_t at) {
  if (message[at] != '"' && message[at] != '\'' && message[at] != '`') return false;
  if (at == 0 || !base::is_alnum(message[at - 1])) return true;
  return base::contains("bfru", message.substr(at - 1, 1)) &&
         (at == 1 || !is_name_character(message[at - 2]));
}

std::size_t end_of_string(std::string_view message, std::size_t open) {
  const char quote = message[open];
  for (std::size_t at = open + 1; at < message.size(); ++at) {
    const bool is_apostrophe =
        message[at] == '\'' && at + 1 < message.size() && base::is_alpha(message[at + 1]);
    // Older programs quote `like this'.
    const bool closes = message[at] == quote || (quote == '`' && message[at] == '\'');
    if (message[at] == '\\') {
      ++at;
    } else if (closes && !is_apostrophe) {
      return at;
    }
  }
  return std::string_view::npos;
}

std::optional<QuotedString> string_around(std::string_view message, std::size_t at) {
  for (std::size_t open = 0; open < at; ++open) {
    if (!opens_string(message, open)) continue;
    const std::size_t close = end_of_string(message, open);
    if (close >= at) return QuotedString{open, close};
    open = close;
  }
  return std::nullopt;
}

/// A shell's trace or prompt, a comment, or a variable in a dump of the environment.
bool starts_as_script_line(std::string_view message) {
  std::string_view rest = message;
  // Bash repeats the plus for each level, and PS4 can add a place behind it. A table's rule goes on with
  // dashes.
  if (!base::take_while(rest, [](char c) { return c == '+'; }).empty())
    return base::take_one_of(rest, " ([") && !rest.starts_with("Exception Group");
  if (base::take(rest, "# ") || base::take(rest, "// ")) return !rest.empty() && base::is_alpha(rest.front());
  if (base::starts_with_any(rest, {"$ ", "export ", "declare -x "})) return true;
  const std::string_view name = base::take_while(rest, [](char c) { return base::is_upper(c) || c == '_'; });
  return base::contains(name, "_") && rest.starts_with('=') && !LeadWord{name}.tells_of_failure();
}

/// "prompt: ", "sample 17: ", "'text': ", "Generated text -> ".
bool is_label(std::string_view lead, const LeadWord& word, bool may_be_vague) {
  const std::string name = word.last_part();
  if (!is_among<sample_labels>(name) && !word.text.ends_with("_on") &&
      !(may_be_vague && is_among<vague_labels>(name)))
    return false;
  // Part of a path or of a module's name.
  const std::size_t start = word.end - word.text.size();
  if (start > 0 && base::contains("/.", lead.substr(start - 1, 1))) return false;
  std::string_view rest = lead.substr(word.end);
  base::take_while(rest, [](char c) { return base::is_digit(c) || base::contains(" #/[]()'\"", {&c, 1}); });
  return base::starts_with_any(rest, {": ", ":\t", ":'", ":\"", "=", "->", "> ", "..."});
}

/// Within "test_retry[...]", as pytest names a case, or within a longer name or a path.
bool is_in_name(std::string_view message, std::size_t at) {
  const std::string_view lead = message.substr(0, at);
  const std::size_t bracket = lead.find('[', lead.find("test"));
  if (bracket != std::string_view::npos && is_name_character(lead[bracket - 1]) &&
      lead.find(']', bracket) == std::string_view::npos && base::contains(message.substr(at), "]")) {
    return true;
  }
  // A torn line can end in an underscore too, but a message that follows it has spaces.
  const std::string_view token = message.substr(at, message.find(' ', at) - at);
  return lead.ends_with('_') && base::contains(lead.substr(lead.rfind(' ') + 1), "test_") &&
         !token.ends_with(':');
}

/// The clause warns of the error, asks about it, watches for it or recalls it.
bool only_supposes(std::string_view lead) {
  static const base::Regex supposition(
      "(?i)(?:^| )(?:if (?:you|it|a|the)|in case|to (?:avoid|prevent)|(?:may|can) (?:cause|lead to)|may "
      "result in"
      "|such as|e\\.g\\.|errors like|(?:checking|watching|looking|searching|scanning|grepping) for|retry on"
      "|what does|how do i|how to|(?:previous|last) run|earlier failure)(?: |$)");
  const std::size_t full_stop = lead.rfind(". ");
  return supposition.occurs_in(lead.substr(full_stop == std::string_view::npos ? 0 : full_stop + 2));
}

/// Whether the value of a label, which starts `after` it, is over before the lead is.
bool value_has_ended(std::string_view after) {
  const std::size_t value = std::min(after.find_first_not_of(":= \"'"), after.size());
  const bool was_string =
      value > 1 && after.substr(1, value - 1).find_first_of("\"'") != std::string_view::npos;
  const bool is_one_of_many = after.starts_with('=') && after.find('=', 1) != std::string_view::npos;
  return was_string || is_one_of_many || base::contains(after, " | ");
}

/// Whether `lead`, which is outside any string that is still open, starts a frame that runs to the line's
/// end.
bool opens_frame(std::string_view lead, const std::vector<LeadWord>& words) {
  // The tokens with which a chat template starts a turn.
  if (base::contains_any(lead, {"<", "["}) &&
      base::contains_any(lead, {"<|im_start|>", "<|user|>", "<|assistant|>", "<|begin_of_text|>",
                                "<|start_header_id|>", "[INST]", "<start_of_turn>", "<s>"}))
    return true;
  for (const LeadWord& word : words) {
    // From here on it is a report: "Error reading sample 17: ...".
    if (word.tells_of_failure()) return only_supposes(lead.substr(0, word.end));
    const std::string_view after = lead.substr(word.end);
    const bool is_qualified = &word != &words.front() && is_among<label_qualifiers>((&word - 1)->last_part());
    const bool may_be_vague = (&word == &words.front() && after.starts_with(':')) || is_qualified;
    if (is_qualified && word.last_part() == "output" && after.starts_with(':')) return true;
    if (is_label(lead, word, may_be_vague) && !value_has_ended(after)) return true;
    if (is_among<searching_commands>(word.text) && after.starts_with(' ')) return true;
  }
  return only_supposes(lead);
}

/// Whether a string that follows these words holds a report of failure, or a structured log's message.
bool passes_report_on(std::string_view lead, const std::vector<LeadWord>& words) {
  // A value that was printed by itself, and not as an item of a list.
  if (words.empty()) return lead.empty() || lead == "(";
  const LeadWord& key = words.back();
  if (is_label(lead, key, true)) return false;
  // A line of source code, which a traceback or a debugger shows.
  const bool is_call = lead.substr(key.end).starts_with('(');
  if (is_among<statement_words>(words.front().text) || (is_call && base::is_lower(key.text[0]))) return false;
  if (is_among<message_keys>(key.last_part())) return true;
  const auto is_value_error = [](const LeadWord& word) { return is_among<value_errors>(word.text); };
  const auto last = words.end() - static_cast<std::ptrdiff_t>(std::min(words.size(), introducing_words));
  const auto is_wrapper = [](const LeadWord& word) {
    return word.text == "RuntimeError" || word.text == "Exception";
  };
  return std::none_of(words.begin(), words.end(), is_value_error) &&
         (std::any_of(last, words.end(), [](const LeadWord& word) { return word.tells_of_failure(); }) ||
          std::any_of(words.begin(), words.end(), is_wrapper));
}

/// Whether the words at `at` go on a sentence.
bool continues_sentence(std::string_view message, std::size_t at) {
  const std::vector<std::string_view> words = base::words(message.substr(0, at));
  const auto is_plain = [](std::string_view word) {
    base::take_while(word, base::is_alpha);
    return word.empty() || word == "?" || word == "," || word == ".";
  };
  return words.size() >= words_of_a_sentence &&
         std::all_of(words.end() - words_of_a_sentence, words.end(), is_plain);
}

}  // namespace

bool is_quotation(std::string_view message, std::size_t at) {
  // A progress bar never ends its line, so whatever follows one is a new message.
  for (const std::string_view bar_end : {"/s]", "/it]"}) {
    const std::size_t found = message.substr(0, at).rfind(bar_end);
    if (found == std::string_view::npos) continue;
    message.remove_prefix(found + bar_end.size());
    at -= found + bar_end.size();
  }
  for (int depth = 0; depth < deepest_string && at > 0; ++depth) {
    if (starts_as_script_line(base::trim(message.substr(0, at + 1))) || is_in_name(message, at)) return true;
    std::optional<QuotedString> string = string_around(message, at);
    const bool is_closed = string && string->close != std::string_view::npos;
    // The key of a dictionary, as in {'loss': nan}, is the program's own word.
    if (is_closed && message.substr(string->close + 1).starts_with(": ") &&
        !base::contains(message.substr(string->open, string->close - string->open), " ")) {
      string.reset();
    }
    std::string_view lead = message.substr(0, string ? string->open : at);
    // The f of f"...". The b of b'...' stays, as the key under which a child's output is passed on.
    if (string && base::ends_with_any(lead, {"f", "r", "u"})) lead.remove_suffix(1);
    const std::vector<LeadWord> words = words_of_lead(lead);
    if (opens_frame(lead, words)) return true;
    if (!string) return false;
    // A quote that nothing closes may be a torn line's, unless a label says what it starts.
    if (!is_closed && (words.empty() || !is_label(lead, words.back(), true))) return false;
    if (!passes_report_on(lead, words) ||
        (lead.empty() && message.substr(string->close + 1).starts_with(',')))
      return true;
    message = message.substr(0, string->close).substr(string->open + 1);
    at -= string->open + 1;
  }
  return false;
}

bool quotes(const scan::Line& line, std::string_view words, bool is_kernels) {
  // To the peeler, "prompt: " looks like a host's label.
  const bool is_labelled = !line.label.empty() && line.label.data() < line.message.data() &&
                           line.label.data() >= line.text.data() &&
                           is_among<sample_labels>(base::lower(line.label));
  if (is_labelled) return true;
  if (words.data() <= line.message.data()) return false;
  auto at = static_cast<std::size_t>(words.data() - line.message.data());
  // The message itself starts with a name in quotes: "`Trainer.fit` stopped".
  if (opens_string(line.message, at - 1) && end_of_string(line.message, at - 1) < at + words.find(' ') &&
      base::contains(words, " ")) {
    --at;
  }
  return is_quotation(line.message, at) ||
         (is_kernels && !line.from_kernel && continues_sentence(line.message, at));
}

void join_quoted_messages(std::vector<scan::Line>& messages) {
  if (messages.size() < 2 || messages.size() > most_joined_messages) return;
  const char* const line_end = messages.back().text.data() + messages.back().text.size();
  std::size_t kept = 0;
  for (std::size_t i = 1; i < messages.size(); ++i) {
    scan::Line& outer = messages[kept];
    const std::string_view inner = messages[i].text;
    const std::string_view rest(outer.message.data(),
                                static_cast<std::size_t>(line_end - outer.message.data()));
    const std::size_t at = outer.message.size();
    // Another process's message lands behind a torn line without a break. One that is quoted has a space, a
    // quote or an escaped line feed before it.
    const bool is_set_off = inner.data() == rest.data() + at &&
                            base::ends_with_any(outer.message, {" ", "\"", "'", "`", "=", "\\n"});
    if (is_set_off && is_quotation(rest.substr(0, rest.find('\r')), at)) {
      outer.message = rest.substr(0, at + inner.size());
      outer.text = {outer.text.data(), outer.text.size() + inner.size()};
    } else {
      messages[++kept] = messages[i];
    }
  }
  messages.resize(kept + 1);
}

}  // namespace gpuforensics::extract
