#include "redact/allow/parts.hpp"

#include <algorithm>

#include "base/regex.hpp"
#include "base/text.hpp"
#include "redact/policy/spelling.hpp"
#include "redact/policy/vocabulary.hpp"

namespace gpuforensics::redact {
namespace {

constexpr bool is_quote_mark(char c) { return c == '"' || c == '\''; }

constexpr bool is_in_word(char c) {
  return is_name_char(c) || c == '/' || c == '+' || c == '@' || c == '~' || c == '%' || c == '$' ||
         (c & 0x80) != 0;
}

class PartReader {
 public:
  explicit PartReader(std::string_view text) : text_(text), first_(skip_blanks(0)) {}

  std::vector<MessagePart> read() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (const std::size_t symbol = symbol_size(text_, at_); symbol > 0) {
        at_ += symbol;
      } else if (is_in_word(c)) {
        read_word();
      } else if (is_quote_mark(c)) {
        read_quote();
      } else {
        if (opens_list_of_strings()) begin_value(at_, {}, true);
        at_ += c == '\\' && is_one_of(byte_at(text_, at_ + 1), "ntr") ? 2 : 1;
      }
    }
    return std::move(parts_);
  }

 private:
  std::size_t skip_blanks(std::size_t at) const {
    return run_end(text_, at, [](char c) { return c == ' ' || c == '\t'; });
  }
  bool is_in_value() const { return at_ < value_end_; }

  bool opens_list_of_strings() const {
    return (text_[at_] == '[' || text_[at_] == '{') && !is_in_value() &&
           is_quote_mark(byte_at(text_, at_ + 1)) && !base::is_alnum(byte_at(text_, at_ - 1));
  }

  std::size_t closing_bracket(std::size_t at) const {
    for (int depth = 0; at < text_.size(); ++at) {
      if (is_quote_mark(text_[at]) && !base::is_alnum(text_[at - 1])) at = closing_quote(text_, at);
      if (is_one_of(byte_at(text_, at), "[({")) ++depth;
      if (is_one_of(byte_at(text_, at), "])}") && --depth == 0) return at;
    }
    return text_.size();
  }

  /// Whatever starts before `value_end_` is the value of `key`, unless it is a key itself.
  void begin_value(std::size_t begin, std::string_view key, bool is_sure) {
    is_sure_ = is_sure || (is_in_value() && is_sure_);
    key_ = key;
    if (begin < value_end_) return;
    const bool is_list = is_one_of(byte_at(text_, begin), "[({");
    value_end_ =
        is_list ? closing_bracket(begin) : run_end(text_, begin, [](char c) { return !base::is_space(c); });
  }

  void add(std::string_view text, MessagePart::Form form) {
    parts_.push_back(is_in_value() ? MessagePart{text, form, MessagePart::Role::value, key_, is_sure_}
                                   : MessagePart{text, form});
  }

  void read_quote() {
    const char before = byte_at(text_, at_ - 1);
    const bool has_prefix = is_one_of(before, "bfru") && !base::is_alnum(byte_at(text_, at_ - 2));
    if (at_ == open_until_ || (base::is_alnum(before) && !has_prefix)) return void(++at_);
    const std::size_t close = closing_quote(text_, at_);
    const std::string_view inside = text_.substr(at_ + 1, close - at_ - 1);
    const std::size_t next = skip_blanks(std::min(close + 1, text_.size()));
    const bool may_be_key = is_in_value() || at_ == first_ || is_one_of(byte_at(text_, at_ - 2), ",");
    if (may_be_key && byte_at(text_, next) == ':' && !inside.starts_with('/') &&
        !base::contains(inside, "://")) {
      const bool has_slash = base::contains(inside, "/") && !base::contains(inside, " ");
      parts_.push_back({inside,
                        has_slash ? MessagePart::Form::slash : MessagePart::Form::word,
                        MessagePart::Role::key,
                        {},
                        true});
      begin_value(skip_blanks(next + 1), inside, true);
      at_ = next + 1;
      return;
    }
    if (at_ == first_ && text_.find_first_not_of(" ,])}", next) == std::string_view::npos)
      begin_value(at_, {}, false);
    if (is_in_value()) value_end_ = std::max(value_end_, close);
    if (is_in_value() && (inside.find_first_of(" \\") != std::string_view::npos || holds_message(key_))) {
      add(inside, MessagePart::Form::text);
      at_ = close + 1;
      return;
    }
    open_until_ = close;
    ++at_;
  }

  std::size_t word_end(std::size_t at) const {
    while (at < text_.size() && is_in_word(text_[at]) && symbol_size(text_, at) == 0) ++at;
    return at;
  }

  /// After "key:", one word that nothing but a separator follows.
  bool is_lone_value(std::size_t begin) const {
    if (is_one_of(byte_at(text_, begin), "[({\"'")) return true;
    const std::size_t end = run_end(text_, begin, [](char c) { return !base::is_space(c); });
    const std::size_t next = skip_blanks(end);
    return next == text_.size() || next > end + 1 || is_one_of(text_[end - 1], ",;") ||
           !base::is_alpha(text_[next]);
  }

  /// Takes `word` as a key, if what follows it says that it is one.
  bool read_key(std::string_view word, std::size_t end) {
    const std::size_t joint = skip_blanks(end);
    const std::string_view rest = text_.substr(joint, 3);
    const bool is_flag = word.starts_with('-') && base::is_alpha(byte_at(word, word.find_first_not_of('-')));
    const bool is_identifier =
        word.find_first_of("_.") != std::string_view::npos && !base::is_upper(word.back());
    const bool is_variable = std::ranges::none_of(word, base::is_lower) && base::contains(word, "_");
    bool is_sure = is_identifier || is_variable || word.starts_with("--");
    std::size_t value = joint + 1;
    if (rest.starts_with('=') && !rest.starts_with("==") && !rest.starts_with("=>")) {
      if (joint > end) value = skip_blanks(value);
      is_sure = is_sure || (at_ == first_ && joint == end) || is_quote_mark(byte_at(text_, value));
    } else if (rest == "..." && joint > end && at_ == first_) {
      value = skip_blanks(run_end(text_, joint, [](char c) { return c == '.'; }));
      value_end_ = text_.size();
      is_sure = true;
    } else if (rest.starts_with(':') && !rest.starts_with("::") && !is_in_value()) {
      value = skip_blanks(value);
      is_sure = at_ == first_ && base::contains(word, "_") && !base::contains(word, ".");
      if (!is_lone_value(value)) value = text_.size();
    } else if (is_flag) {
      value = byte_at(text_, joint) == '-' || joint == end ? text_.size() : joint;
    } else {
      return false;
    }
    parts_.push_back({word,
                      MessagePart::Form::word,
                      MessagePart::Role::key,
                      {},
                      is_sure,
                      joint > end && rest.starts_with('=')});
    if (value < text_.size() && !base::is_space(text_[value])) begin_value(value, word, is_sure);
    return true;
  }

  void read_word() {
    std::size_t end = word_end(at_);
    const bool is_url = text_.substr(end, 3) == "://";
    const bool is_on_drive = end == at_ + 1 && base::is_upper(text_[at_]) && text_.substr(end, 2) == ":\\";
    if (is_url || is_on_drive) {
      end = run_end(text_, end, [&](char c) {
        return !base::is_space(c) && !is_one_of(c, "\"'`<>()[]{}|,") && (is_on_drive || c != '\\');
      });
    }
    std::string_view word = text_.substr(at_, end - at_);
    while (word.size() > 1 && is_one_of(word.back(), ".:;")) word.remove_suffix(1);
    const bool has_slash = base::contains(word, "/");
    if (std::ranges::none_of(word, [](char c) { return base::is_alnum(c) || (c & 0x80) != 0; })) {
      // Nothing but marks.
    } else if (is_url || is_on_drive || (has_slash && is_one_of(word.front(), "/~.$"))) {
      add(word, MessagePart::Form::path);
    } else if (base::is_digit(word.front()) || (has_slash && !is_followed_by_number(end)) ||
               !read_key(word, end)) {
      add(word, has_slash ? MessagePart::Form::slash : MessagePart::Form::word);
    }
    at_ = end;
  }

  /// As a metric is, "train/loss: 0.4", and a file or an image is not: "fit/run.py:12", "team/image:24.07".
  bool is_followed_by_number(std::size_t end) const {
    const std::size_t value = skip_blanks(std::min(end + 1, text_.size()));
    return is_one_of(byte_at(text_, end), ":=") && !base::contains(text_.substr(at_, end - at_), ".") &&
           (base::is_digit(byte_at(text_, value)) || byte_at(text_, value) == '-');
  }

  std::string_view text_;
  std::size_t first_;  // where the message starts, after its indentation
  std::size_t at_ = 0;
  std::size_t open_until_ = std::string_view::npos;  // the closing mark of the string being read word by word
  std::size_t value_end_ = 0;
  std::string_view key_;
  bool is_sure_ = false;
  std::vector<MessagePart> parts_;
};

}  // namespace

std::size_t closing_quote(std::string_view text, std::size_t open) {
  for (std::size_t at = open + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[open]) return at;
  }
  return text.size();
}

std::vector<MessagePart> parts_of(std::string_view message) { return PartReader(message).read(); }

bool is_record(std::string_view message) {
  static const base::Regex json(R"(^[\s\[{]*(?:[\[{]\s*"|"[^"]*"\s*:|"(?:[^"\\]|\\.)*"[\s,\]}]*$))");
  static const base::Regex logfmt(R"(^(?:[\w.@-]+=(?:"(?:[^"\\]|\\.)*"|\S*) +)*(?:msg|message|log|line)=")");
  return base::contains(message, "\"") && (json.occurs_in(message) || logfmt.occurs_in(message));
}

bool is_structured(std::string_view message) {
  static const base::Regex python(R"(^[\s\[{]*(?:[\[{]\s*'|'[^']*'\s*:))");
  return is_record(message) || python.occurs_in(message);
}

bool holds_message(std::string_view key) {
  static const base::Regex message(
      "(?i)@?(?:log|line|message|msg|text_?payload|_raw|body|py_callstack|error|reason)");
  return !key.empty() && message.matches(key);
}

}  // namespace gpuforensics::redact
