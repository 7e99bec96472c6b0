#include "redact/allow/number_masks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {

void mask_numbers(std::string_view line, std::string& out) {
  out = line;
  char* const text = out.data();
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (!base::is_digit(line[at])) continue;
    const bool is_pointer = line[at] == '0' && byte_at(line, at + 1) == 'x';
    const std::size_t digits = run_end(line, at, base::is_digit);
    const std::size_t begin = run_begin(line, at, base::is_hex);
    const std::size_t end = run_end(line, is_pointer ? at + 2 : digits, base::is_hex);
    const bool is_hex_word = (begin < at || end > digits) && !base::is_alnum(byte_at(line, begin - 1)) &&
                             !base::is_alnum(byte_at(line, end));
    if (is_hex_word) {
      std::fill(text + (is_pointer ? at + 2 : begin), text + end, '1');
    } else {
      std::fill(text + at, text + digits, '0');
    }
    at = is_hex_word ? end : digits;
  }
}

std::string shape_of_message(std::string_view message) {
  std::string shape;
  mask_numbers(base::trim(message), shape);
  std::ranges::replace(shape, '1', '0');
  const auto is_repeat = [](char a, char b) { return a == b && (a == '0' || a == ' '); };
  shape.erase(std::unique(shape.begin(), shape.end(), is_repeat), shape.end());
  return shape;
}

}  // namespace gpuforensics::redact
