#pragma once

#include <string>
#include <string_view>

/// C++ source for a std::string_view of any bytes.
inline std::string string_view_literal(std::string_view bytes) {
  std::string out = "{\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~' && c != '"' && c != '\\' && c != '?') {
      out += c;
    } else {
      out += '\\';
      for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + ((byte >> shift) & 7));
    }
  }
  return out + "\", " + std::to_string(bytes.size()) + "}";
}
