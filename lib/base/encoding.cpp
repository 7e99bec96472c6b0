#include "base/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "base/limits.hpp"

namespace gpuforensics::base {
namespace {

constexpr std::string_view little_endian_mark = "\xff\xfe";
constexpr std::string_view big_endian_mark = "\xfe\xff";

}  // namespace

bool looks_binary(std::string_view bytes) {
  if (bytes.starts_with(little_endian_mark) || bytes.starts_with(big_endian_mark)) return false;
  const auto is_control = [](char c) {
    return (c > '\0' && c < '\a') || (c > '\r' && c < ' ' && c != '\x1b');
  };
  const auto controls = static_cast<std::size_t>(std::ranges::count_if(bytes, is_control));
  if (controls == 0) return false;
  // NULs count for neither side: UTF-16 text is full of them, and so are holes in a log.
  const std::size_t others =
      bytes.size() - controls - static_cast<std::size_t>(std::ranges::count(bytes, '\0'));
  // A tenth of random bytes are controls.
  constexpr std::size_t others_for_each_control = 22;
  return controls * others_for_each_control > others;
}

Encoding detect_encoding(std::string_view head) {
  head = head.substr(0, 4 * kib);
  if (head.starts_with(little_endian_mark)) return Encoding::utf16_little;
  if (head.starts_with(big_endian_mark)) return Encoding::utf16_big;
  const bool is_pickle = head.size() > 1 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
  if (is_pickle || looks_binary(head)) return Encoding::binary;
  // Without a mark, UTF-16 shows as ASCII with a NUL on the same side of most characters.
  std::array<std::size_t, 2> lone_nuls{};
  for (std::size_t at = head.find('\0'); at < head.size(); at = head.find('\0', at + 1))
    lone_nuls.at(at % 2) += (at ^ 1U) < head.size() && head[at ^ 1U] != '\0' ? 1 : 0;
  if (lone_nuls[1] * 3 > head.size() && lone_nuls[1] > 1) return Encoding::utf16_little;
  if (lone_nuls[0] * 3 > head.size() && lone_nuls[0] > 1) return Encoding::utf16_big;
  return Encoding::utf8;
}

Utf16Decoder::Utf16Decoder(Encoding encoding) {
  UErrorCode status = U_ZERO_ERROR;
  converter_ = ucnv_open(encoding == Encoding::utf16_big ? "UTF-16BE" : "UTF-16LE", &status);
  // These two converters are built in, so only memory can be lacking.
  if (converter_ == nullptr) throw std::bad_alloc();
}

Utf16Decoder::~Utf16Decoder() { ucnv_close(converter_); }

std::string Utf16Decoder::decode(std::string_view bytes) {
  // The converter may still hold most of a surrogate pair from the last piece.
  constexpr std::size_t most_held_units = 2;
  std::u16string units(bytes.size() / sizeof(char16_t) + most_held_units, u'\0');
  char16_t* end = units.data();
  const char* next = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(converter_, &end, end + units.size(), &next, next + bytes.size(), nullptr, /*flush=*/0,
                 &status);
  std::string text;
  icu::UnicodeString(units.data(), static_cast<std::int32_t>(end - units.data())).toUTF8String(text);
  return text;
}

}  // namespace gpuforensics::base
