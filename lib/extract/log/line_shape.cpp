#include "extract/log/line_shape.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

/// A progress line says what it is and how far it has come near its start. What follows, such as a sample's
/// text, may differ each time.
constexpr std::size_t shape_bytes = 400;
constexpr int shape_words = 5;
constexpr int topic_words = 12;
constexpr std::size_t longest_known_word = 14;

enum class WordSense : char { none, step, epoch, index, preparation, idling, listing };

WordSense sense_of(std::string_view word) {
  static const base::HashMap<std::string_view, WordSense> senses = [] {
    base::HashMap<std::string_view, WordSense> table;
    const auto add = [&table](WordSense sense, std::string_view words) {
      for (const std::string_view known : base::words(words)) table[known] = sense;
    };
    add(WordSense::step,
        "step steps iter iters iteration iterations itr it batch batches update updates timestep timesteps "
        "nstep");
    add(WordSense::epoch, "epoch epochs ep episode episodes round generation cycle");
    add(WordSense::index,
        "rank ranks pid process proc worker gpu cuda device node host task thread member replica core cpu "
        "socket "
        "layer layers block port line size seed version id");
    add(WordSense::preparation,
        "loading load loaded download downloading fetching shards map filter tokenizing extracting "
        "installing "
        "building compiling unpacking resolving receiving capturing warmup sanity caching scanning copying "
        "preprocessing casting");
    add(WordSense::idling,
        "retry retrying retries attempt attempts trying waiting wait sleeping sleep polling pending "
        "reconnecting "
        "warning warn heartbeat");
    add(WordSense::listing, "nccl rccl channel ring trees backtrace");
    return table;
  }();
  if (word.empty() || word.size() > longest_known_word) return WordSense::none;
  std::array<char, longest_known_word> lower{};
  std::transform(word.begin(), word.end(), lower.begin(), base::to_lower);
  const WordSense* sense = base::lookup(senses, std::string_view(lower.data(), word.size()));
  return sense != nullptr ? *sense : WordSense::none;
}

bool is_stack_frame(std::string_view text) {
  base::take_spaces(text);
  const bool is_numbered =
      base::take(text, "frame #") || (base::take(text, "#") && base::contains(text, " 0x"));
  return is_numbered || text.starts_with("@ ") ||
         (base::contains(text, "0x") && base::contains_any(text, {"+0x", "[0x", " 0x0000"}));
}

class ShapeReader {
 public:
  explicit ShapeReader(std::string_view message) : text_(message.substr(0, shape_bytes)) {}

  LineShape read() {
    if (is_stack_frame(text_)) shape_.topic = LineShape::Topic::listing;
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (base::is_alpha(c)) {
        read_word();
      } else if (base::is_digit(c)) {
        read_number();
      } else {
        shape_.has_path |= c == '/' && base::is_alpha(peek(1)) && (at_ == 0 || text_[at_ - 1] == ' ');
        if (c == ',' || c == '|' || c == ';') last_word_ = {};
        ++at_;
      }
    }
    if (!shape_.has_words) shape_.hash = static_cast<std::uint64_t>(numbers_);
    return shape_;
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }

  void read_word() {
    std::string_view rest = text_.substr(at_);
    const std::string_view word = base::take_while(rest, base::is_alpha);
    const bool is_unit = at_ > 0 && base::is_digit(text_[at_ - 1]);
    at_ += word.size();
    last_word_ = {};
    if (word.size() < 2 || is_unit) return;
    shape_.has_words = true;
    last_word_ = word;
    if (++words_ <= shape_words) shape_.hash = XXH3_64bits_withSeed(word.data(), word.size(), shape_.hash);
    // Words after the first counter name measurements, such as "data wait" or "load time".
    if (words_ > topic_words || !shape_.counters().empty() || shape_.topic > LineShape::Topic::preparation)
      return;
    const WordSense sense = sense_of(word);
    if (sense == WordSense::preparation) shape_.topic = LineShape::Topic::preparation;
    if (sense == WordSense::idling) shape_.topic = LineShape::Topic::idling;
    if (sense == WordSense::listing) shape_.topic = LineShape::Topic::listing;
  }

  /// Takes the digits at the cursor, with any thousands' commas and any fraction.
  double take_value(bool& has_fraction) {
    double value = 0;
    const auto is_grouping = [this] {
      return peek() == ',' && base::is_digit(peek(1)) && base::is_digit(peek(2)) && base::is_digit(peek(3)) &&
             !base::is_digit(peek(4)) && peek(4) != '.';
    };
    for (; base::is_digit(peek()) || is_grouping(); ++at_) {
      if (peek() != ',') value = value * 10 + (peek() - '0');
    }
    has_fraction = peek() == '.' && base::is_digit(peek(1));
    if (!has_fraction) return value;
    double scale = 1;
    for (++at_; base::is_digit(peek()); ++at_) value += (peek() - '0') * (scale /= 10);
    return value;
  }

  /// Takes the "/8" or "of 8" after a counter.
  double take_total() {
    std::string_view rest = text_.substr(at_);
    base::take_spaces(rest);
    if (!base::take(rest, "/") && !base::take(rest, "of ") && !base::take(rest, "out of ")) return 0;
    base::take_spaces(rest);
    if (rest.empty() || !base::is_digit(rest.front())) return 0;
    at_ = text_.size() - rest.size();
    bool has_fraction = false;
    return take_value(has_fraction);
  }

  /// A time, a date, an address or a version: several numbers with marks between them.
  bool take_compound() {
    bool is_compound = false;
    while ((peek() == ':' || peek() == '-' || peek() == '.' || peek() == '/') && base::is_digit(peek(1))) {
      for (++at_; base::is_digit(peek());) ++at_;
      is_compound = true;
    }
    return is_compound;
  }

  void read_number() {
    const WordSense sense = sense_of(std::exchange(last_word_, {}));
    const char before = at_ > 0 ? text_[at_ - 1] : ' ';
    const bool is_in_name =
        base::is_alpha(before) || before == '_' || before == '-' || before == '.' || before == '/';
    bool has_fraction = false;
    Counter counter{.value = take_value(has_fraction)};
    counter.total = take_total();
    ++numbers_;
    if (take_compound()) return;
    shape_.has_measurement |= has_fraction;
    if (sense == WordSense::index)
      shape_.writer_hash = base::Hash{}(std::pair(shape_.writer_hash, counter.value));
    if (sense == WordSense::step) counter.unit = Counter::Unit::step;
    if (sense == WordSense::epoch) counter.unit = Counter::Unit::epoch;
    const bool is_named = counter.unit != Counter::Unit::unnamed;
    // A bar's percentage, and the digit that an ASCII bar draws with, only repeat its counter.
    const bool is_bar =
        peek() == '%' || before == '#' || (before == '|' && !base::is_digit(peek()) && counter.total == 0);
    const bool numbers_a_list =
        !shape_.has_words && counter.total == 0 && (peek() == '.' || (peek() == ')' && peek(1) != ','));
    if (numbers_a_list && numbers_ == 1) shape_.topic = LineShape::Topic::listing;
    const bool is_quantity = base::is_alpha(peek()) && !text_.substr(at_).starts_with("it ");
    if (sense == WordSense::index || (counter.total > 0 && counter.value > counter.total) || is_quantity)
      return;
    if (is_named ? !has_fraction || counter.unit == Counter::Unit::epoch
                 : !has_fraction && !is_in_name && !is_bar)
      shape_.add(counter);
  }

  std::string_view text_;
  std::size_t at_ = 0;
  LineShape shape_;
  /// The word that names a number which follows it.
  std::string_view last_word_;
  int words_ = 0;
  int numbers_ = 0;
};

}  // namespace

bool LineShape::has_named_counter() const {
  return std::ranges::any_of(counters(),
                             [](const Counter& counter) { return counter.unit != Counter::Unit::unnamed; });
}

LineShape shape_of(std::string_view message) { return ShapeReader(message).read(); }

}  // namespace gpuforensics::extract
