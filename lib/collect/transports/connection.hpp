#pragma once

#include <memory>
#include <string>

#include "collect/context.hpp"
#include "collect/transports/login_gate.hpp"
#include "collect/transports/shell.hpp"
#include "collect/transports/transport.hpp"

namespace gpuforensics::collect {

struct Connection {
  std::unique_ptr<Shell> shell;  // null if no route worked
  /// The route that worked or, failing that, the last one tried and why none did.
  bundle::Record record;
};

/// Tries the routes to `destination` in turn. The host timeout starts with the first attempt.
Connection connect_to(const Destination& destination, const std::string& preamble, LoginGate& gate,
                      const Context& context, base::Duration host_timeout);

}  // namespace gpuforensics::collect
