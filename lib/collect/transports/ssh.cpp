#include <fmt/core.h>

#include "base/collections.hpp"
#include "collect/transports/transport.hpp"

namespace gpuforensics::collect {
namespace {

class SshTransport : public Transport {
 public:
  std::string_view name() const override { return "ssh"; }
  /// srun cannot reach a drained node, which is often the one that matters.
  bool serves(std::string_view via) const override {
    return Transport::serves(via) || via == srun_transport().name();
  }
  bool logs_in() const override { return true; }

  std::vector<CommandWords> commands(const Destination& destination) const override {
    const auto timeout = std::chrono::ceil<std::chrono::seconds>(destination.config.connect_timeout);
    CommandWords argv = destination.config.ssh;
    base::append(argv, {"-T", "-o", "BatchMode=yes", "-o", "ForwardAgent=no", "-o",
                        fmt::format("ConnectTimeout={}", timeout.count()), destination.host, "sh", "-s"});
    return {argv};
  }
};

}  // namespace

const Transport& ssh_transport() {
  static const SshTransport transport;
  return transport;
}

}  // namespace gpuforensics::collect
