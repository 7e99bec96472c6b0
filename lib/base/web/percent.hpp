#pragma once

#include <string>
#include <string_view>

namespace gpuforensics::base {

/// `text` as a part of a URL (RFC 3986). Letters, digits, "-._~" and the characters of `kept` stay as they
/// are.
std::string percent_encoded(std::string_view text, std::string_view kept = {});

}  // namespace gpuforensics::base
