// Every line of a log has digits and marks, so a general matcher crawls over these shapes. Here many bytes
// at a time are tested for the few marks that could start one, and only those are looked at closely.
#include "redact/find/shapes.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "base/text.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/lanes.hpp"

namespace gpuforensics::redact {
namespace {

/// A place in the text, which has failed for good once a step did not fit.
class ShapeCursor {
 public:
  ShapeCursor(std::string_view text, std::size_t at) : text_(text), at_(at) {}

  template <typename Predicate>
  ShapeCursor& run(Predicate accepts, std::size_t fewest, std::size_t most) {
    const std::size_t start = at_;
    while (fits_ && at_ < text_.size() && at_ - start < most && accepts(text_[at_])) ++at_;
    fits_ = fits_ && at_ - start >= fewest;
    return *this;
  }
  ShapeCursor& mark(char wanted, std::size_t fewest = 1, std::size_t most = 1) {
    return run([wanted](char c) { return c == wanted; }, fewest, most);
  }
  ShapeCursor& digits(std::size_t most) { return run(base::is_digit, 1, most); }
  ShapeCursor& hex(std::size_t fewest, std::size_t most) { return run(base::is_hex, fewest, most); }
  char next() const { return byte_at(text_, at_); }

  void add_as(Shape shape, std::vector<FoundShape>& found) const {
    if (fits_) found.push_back({shape, at_});
  }

 private:
  std::string_view text_;
  std::size_t at_;
  bool fits_ = true;
};

void add_number_list(ShapeCursor cursor, std::vector<FoundShape>& found) {
  cursor.mark(' ', 0, 6).mark('-', 0, 1).digits(6);
  cursor.next() == ',' ? cursor.mark(',').mark(' ', 0, 6) : cursor.mark(' ', 1, 6);
  cursor.mark('-', 0, 1).digits(1).add_as(Shape::number_list, found);
}

void add_labelled_numbers(std::string_view text, std::size_t at, std::vector<FoundShape>& found) {
  constexpr std::size_t longest_label = 6;
  if (base::to_lower(byte_at(text, at - 1)) != 's' || byte_at(text, at + 1) != ' ') return;
  const std::size_t start = at - std::min(at, longest_label);
  if (base::ends_with_any(base::lower(text.substr(start, at - start)), {"ids", "labels", "tokens"}))
    ShapeCursor(text, at + 1).mark(' ').digits(6).mark(' ').digits(1).add_as(Shape::number_list, found);
}

[[gnu::flatten, gnu::noinline]] void add_shapes_at(std::string_view text, std::size_t at,
                                                   std::vector<FoundShape>& found) {
  const auto after = [&] { return ShapeCursor(text, at + 1); };
  const auto follows_digit = [&](std::size_t back) { return base::is_digit(byte_at(text, at - back)); };
  const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
  const char c = text[at];
  if (c == '.' && follows_digit(1)) {
    after().digits(3).mark('.').digits(3).mark('.').digits(1).add_as(Shape::dotted_numbers, found);
  } else if (c == ':') {
    if (base::is_hex(byte_at(text, at - 1))) after().mark(':').add_as(Shape::hex_groups, found);
    after()
        .mark(':')
        .run([](char f) { return base::to_lower(f) == 'f'; }, 4, 4)
        .mark(':')
        .add_as(Shape::hex_groups, found);
    after().hex(1, 4).mark(':').hex(1, 4).mark(':').hex(1, 1).add_as(Shape::hex_groups, found);
    add_labelled_numbers(text, at, found);
  } else if (c == '=') {
    add_labelled_numbers(text, at, found);
  } else if (c == '-') {
    ShapeCursor cursor(text, at);
    for (int group = 0; group < 5; ++group) cursor.mark('-').hex(2, 2);
    cursor.add_as(Shape::hex_groups, found);
  } else if (c == '[' || c == '(') {
    const auto is_joint = [](char joint) { return joint == '-' || joint == ','; };
    if (c == '[') after().digits(9).run(is_joint, 1, 1).digits(1).add_as(Shape::number_range, found);
    add_number_list(after(), found);
  } else if (c == ',' && follows_digit(1) && follows_digit(2) && follows_digit(3)) {
    after().mark(' ', 1, 6).digits(6).mark(',').mark(' ', 1, 6).digits(6).mark(',').mark(' ').add_as(
        Shape::number_list, found);
  } else if (c == '\0') {
    ShapeCursor cursor = after();
    for (int letter = 0; letter < 3; ++letter) cursor.run(is_printable, 1, 1).mark('\0');
    cursor.add_as(Shape::unreadable, found);
  } else if ((c >= '\x01' && c <= '\x06') || (c >= '\x10' && c <= '\x19')) {
    found.push_back({Shape::unreadable, at + 1});
  }
}

/// Calls `add_shapes_at` wherever it could find anything, and returns how far that has come.
template <typename Lanes>
[[gnu::always_inline]] inline std::size_t add_shapes_by_lanes(std::string_view text,
                                                              std::vector<FoundShape>& found) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::size_t lookahead = 6;
  std::size_t start = 0;
  for (; start + sizeof(Lanes) + lookahead <= text.size(); start += sizeof(Lanes)) {
    Lanes at[lookahead + 1];
#pragma GCC unroll 7
    for (std::size_t ahead = 0; ahead <= lookahead; ++ahead)
      std::memcpy(&at[ahead], &text[start + ahead], sizeof(Lanes));
    const auto is_dot =
        (at[0] == '.') & (at[1] - '0' < 10) & ((at[2] == '.') | (at[3] == '.') | (at[4] == '.'));
    const auto is_colon =
        (at[0] == ':') & ((at[1] == ':') | (at[2] == ':') | (at[3] == ':') | (at[4] == ':') | (at[5] == ':'));
    const auto is_before_number = ((at[0] == ':') | (at[0] == '=') | (at[0] == ',')) & (at[1] == ' ') &
                                  ((at[2] - '0' < 10) | (at[2] == ' '));
    const auto is_dash = (at[0] == '-') & (at[1] != '-') & (at[3] == '-') & (at[6] == '-');
    const auto is_bracket = ((at[0] == '[') | (at[0] == '(')) & (at[1] <= '9') & (at[2] != ']');
    const auto is_control = (at[0] <= 0x06) | (at[0] - 0x10 < 10);
    const auto marks = (is_dot | is_colon | is_before_number | is_dash | is_bracket | is_control) & 1;
    std::array<std::uint64_t, sizeof(Lanes) / 8> words;
    std::memcpy(words.data(), &marks, sizeof marks);
    // The lanes of each word become neighbouring bits, so that there is one loop and one branch to
    // mispredict.
    std::uint64_t bits = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < words.size(); ++i) bits |= (words[i] * 0x0102040810204080 >> 56) << (8 * i);
    for (; bits != 0; bits &= bits - 1)
      add_shapes_at(text, start + static_cast<std::size_t>(std::countr_zero(bits)), found);
  }
  return start;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] std::size_t add_shapes_with_avx2(std::string_view text,
                                                         std::vector<FoundShape>& found) {
  using WideLanes = unsigned char __attribute__((vector_size(32)));
  return add_shapes_by_lanes<WideLanes>(text, found);
}
#endif

std::size_t add_most_shapes(std::string_view text, std::vector<FoundShape>& found) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return add_shapes_with_avx2(text, found);
#endif
  return add_shapes_by_lanes<scan::ByteLanes>(text, found);
}

}  // namespace

std::vector<FoundShape> find_shapes(std::string_view text) {
  std::vector<FoundShape> found;
  for (std::size_t at = add_most_shapes(text, found); at < text.size(); ++at) add_shapes_at(text, at, found);
  return found;
}

}  // namespace gpuforensics::redact
