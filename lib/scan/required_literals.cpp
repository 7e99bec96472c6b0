#include "scan/required_literals.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/collections.hpp"
#include "base/cursor.hpp"

namespace gpuforensics::scan {
namespace {

using Alternatives = std::vector<std::string>;

std::size_t shortest(const Alternatives& texts) {
  std::size_t size = texts.empty() ? 0 : SIZE_MAX;
  for (const std::string& text : texts) size = std::min(size, text.size());
  return size;
}

class ExpressionReader {
 public:
  explicit ExpressionReader(std::string_view expression) : rest_(expression) {}

  /// Reads up to an unmatched ')' or the end.
  Alternatives alternation() {
    Alternatives all;
    bool every_branch_has_one = true;
    do {
      Alternatives branch = sequence();
      every_branch_has_one &= !branch.empty();
      base::append(all, std::move(branch));
    } while (base::take(rest_, "|"));
    return every_branch_has_one ? all : Alternatives{};
  }

  bool caseless() const { return caseless_; }

 private:
  enum class Repeat { once, optional, many };

  Alternatives sequence() {
    Alternatives best;
    std::string run;
    const auto consider = [&best](Alternatives candidate) {
      if (shortest(candidate) > shortest(best)) best = std::move(candidate);
    };
    while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
      Alternatives inner;
      std::optional<char> character;
      if (base::take(rest_, "(")) {
        inner = group();
      } else {
        character = atom();
      }
      const Repeat repeat = quantifier();
      if (character && repeat != Repeat::optional) run += *character;
      if (!character || repeat != Repeat::once) consider({std::exchange(run, {})});
      if (repeat != Repeat::optional) consider(std::move(inner));
    }
    consider({run});
    return best;
  }

  Alternatives group() {
    if (base::take(rest_, "?P<") || base::take(rest_, "?<")) {
      skip_past('>');
    } else if (base::take(rest_, "?")) {
      caseless_ |= base::contains(base::take_while(rest_, [](char c) { return c != ':' && c != ')'; }), "i");
      base::take(rest_, ":");
    }
    Alternatives inner = alternation();
    base::take(rest_, ")");
    return inner;
  }

  /// The one ASCII character that the next atom matches, if it is that simple.
  std::optional<char> atom() {
    const char c = next();
    if (c == '[') skip_class();
    if (c == '\\') return escape();
    if (c == '[' || c == '.' || c == '^' || c == '$' || (c & 0x80) != 0) return std::nullopt;
    return c;
  }

  std::optional<char> escape() {
    const char c = next();
    if (!base::is_alnum(c)) return c;
    if (c == 'Q') {
      rest_.remove_prefix(std::min(rest_.find("\\E"), rest_.size()));
    } else if ((c == 'x' || c == 'p' || c == 'P') && rest_.starts_with('{')) {
      skip_past('}');
    } else if (c == 'x' || c == 'p' || c == 'P') {
      rest_.remove_prefix(std::min<std::size_t>(c == 'x' ? 2 : 1, rest_.size()));
    } else if (base::is_digit(c)) {
      base::take_while(rest_, base::is_digit);
    }
    return std::nullopt;
  }

  void skip_class() {
    base::take(rest_, "^");
    base::take(rest_, "]");
    while (!rest_.empty() && !base::take(rest_, "]")) {
      if (base::take(rest_, "[:")) {
        skip_past(']');
      } else if (next() == '\\') {
        next();
      }
    }
  }

  Repeat quantifier() {
    Repeat repeat = Repeat::once;
    if (base::take_one_of(rest_, "?*")) {
      repeat = Repeat::optional;
    } else if (base::take(rest_, "+")) {
      repeat = Repeat::many;
    } else if (rest_.size() > 1 && rest_[0] == '{' && base::is_digit(rest_[1])) {
      repeat = rest_[1] == '0' ? Repeat::optional : Repeat::many;
      skip_past('}');
    }
    if (repeat != Repeat::once) base::take(rest_, "?");
    return repeat;
  }

  char next() {
    const char c = rest_.empty() ? '.' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return c;
  }

  void skip_past(char c) {
    base::take_while(rest_, [c](char other) { return other != c; });
    next();
  }

  std::string_view rest_;
  bool caseless_ = false;
};

}  // namespace

std::vector<Literal> required_literals(std::string_view expression) {
  ExpressionReader reader(expression);
  std::vector<Literal> literals;
  for (std::string& text : reader.alternation()) literals.push_back({std::move(text), reader.caseless()});
  base::sort_unique(literals);
  return literals;
}

}  // namespace gpuforensics::scan
