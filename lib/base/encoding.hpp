#pragma once

#include <string>
#include <string_view>

struct UConverter;

// How bytes become text. Everything else reads UTF-8.
namespace gpuforensics::base {

enum class Encoding { utf8, utf16_little, utf16_big, binary };

/// Judges by a file's first 4 KiB. Invalid UTF-8 and runs of NULs still count as text.
Encoding detect_encoding(std::string_view head);
constexpr bool is_utf16(Encoding encoding) {
  return encoding == Encoding::utf16_little || encoding == Encoding::utf16_big;
}

/// Whether too many of the bytes are control characters for them to be text in any encoding.
bool looks_binary(std::string_view bytes);

/// Without the byte-order mark that Windows puts at the start of a file.
constexpr std::string_view without_bom(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// Converts UTF-16 to UTF-8, a piece at a time.
class Utf16Decoder {
 public:
  explicit Utf16Decoder(Encoding encoding);
  ~Utf16Decoder();
  Utf16Decoder(const Utf16Decoder&) = delete;
  Utf16Decoder& operator=(const Utf16Decoder&) = delete;

  /// A character that `bytes` cuts in two comes with the next piece. A stray surrogate becomes U+FFFD.
  std::string decode(std::string_view bytes);

 private:
  // ICU's, because iconv loads its converters from the system, where the portable tarball may find none.
  UConverter* converter_ = nullptr;
};

}  // namespace gpuforensics::base
