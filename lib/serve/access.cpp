#include "serve/access.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/regex.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "serve/server.hpp"

namespace gpuforensics::serve {
namespace {

std::string without_brackets(std::string_view host) {
  return std::string(host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host);
}

}  // namespace

bool is_loopback(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1) return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six);
  return base::lower(host) == "localhost";
}

bool names_loopback(std::string_view host_header) {
  if (!host_header.ends_with(']')) host_header = host_header.substr(0, host_header.rfind(':'));
  return host_header.empty() || is_loopback(without_brackets(host_header));
}

bool bears_token(std::string_view authorization, std::string_view token) {
  const std::vector<std::string_view> words = base::words(authorization);
  // Digests are compared, so that the time which the comparison takes says nothing about the token.
  return words.size() == 2 && base::lower(words[0]) == "bearer" &&
         base::sha256_hex(words[1]) == base::sha256_hex(token);
}

void set_address(ServerOptions& options, const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const std::int64_t port =
      base::parse_int(colon == std::string::npos ? address : address.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > UINT16_MAX)
    throw base::Error("", fmt::format("'{}' is not an address and a port", address),
                      "Write it like 127.0.0.1:8642.");
  options.port = static_cast<int>(port);
  if (colon != std::string::npos && colon > 0) options.host = without_brackets(address.substr(0, colon));
}

void require_safe(const ServerOptions& options) {
  if (base::words(options.token).size() > 1)
    throw base::Error("", "the token has white space in it", "Make one with 'openssl rand -hex 32'.");
  // The HTTP library decodes such an escape in a header, so no request could ever bear the token.
  if (base::Regex("%u?[0-9A-Fa-f]{2}").occurs_in(options.token))
    throw base::Error("", "the token has a percent escape in it", "Make one with 'openssl rand -hex 32'.");
  if (!options.token.empty() || is_loopback(options.host)) return;
  throw base::Error("", options.host + " is not a loopback address, so it needs a token",
                    "Give --token-file or set GPUFORENSICS_TOKEN. Make one with 'openssl rand -hex 32'.");
}

}  // namespace gpuforensics::serve
