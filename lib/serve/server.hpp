#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "attribute/analysis.hpp"

namespace gpuforensics::serve {

struct ServerOptions {
  std::string host = "127.0.0.1";
  int port = 8642;  // 0 for any that is free
  /// If set, every request but the health check must bear it.
  std::string token;
  std::uint64_t body_bytes = base::gib;
  /// Requests for a verdict that may be in progress. Any more are told to come back.
  std::uint64_t clients = 64;
  /// How many of those are analysed at once.
  std::uint64_t threads = base::default_thread_count();
  /// From the connection to the verdict.
  base::Duration timeout = std::chrono::minutes(2);
  base::Limits limits;
};

/// Reads "HOST:PORT", "[IPV6]:PORT" or "PORT" into `options`.
void set_address(ServerOptions& options, const std::string& address);
/// Throws if other machines could connect without a token.
void require_safe(const ServerOptions& options);

/// Answers requests until `should_stop`, and then finishes those in progress. `on_ready` gets its URL.
/// The process must have no other thread yet.
void run_server(const ServerOptions& options, const std::shared_ptr<const attribute::Ruleset>& ruleset,
                const std::function<void(const std::string& url)>& on_ready,
                const std::function<bool()>& should_stop);

}  // namespace gpuforensics::serve
