#pragma once

#include <string>
#include <string_view>

namespace gpuforensics::serve {

/// "localhost" or a literal loopback address. No name is looked up.
bool is_loopback(const std::string& host);
/// Whether a Host header names this machine. This stops DNS rebinding: a web page that has pointed its own
/// name at loopback still sends that name.
bool names_loopback(std::string_view host_header);
/// Takes the same time wherever the two differ.
bool bears_token(std::string_view authorization, std::string_view token);

}  // namespace gpuforensics::serve
