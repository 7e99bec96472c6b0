#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "collect/config.hpp"

namespace gpuforensics::collect {

using Parameters = std::vector<std::pair<std::string, std::string>>;

struct Response {
  long status = 0;  // 0 if nothing came back
  std::string body;
  /// Why it failed, as a clause that holds no credential. Empty on success.
  std::string problem;
  /// The reply would be larger than the server, or this program, allows. A smaller request may work.
  bool is_too_large = false;
  base::Duration duration{};
};

/// Asks one backend. TLS is verified, redirects are not followed, and passing failures are retried twice.
class HttpClient {
 public:
  /// Throws if the URL is not HTTP or the token cannot be read. `flag` names the backend in errors.
  /// `cancelled` is optional, and ends a request early.
  HttpClient(const Backend& backend, const std::string& flag, const Config& config,
             std::function<bool()> cancelled = {});
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  /// "Name: value", for every later request.
  void add_header(const std::string& header);
  /// The server's address, without credentials.
  const std::string& public_url() const;

  Response get(const std::string& path, const Parameters& parameters);
  /// The request as a command, without credentials.
  std::string describe(const std::string& path, const Parameters& parameters) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuforensics::collect
