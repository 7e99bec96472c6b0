#include "base/hostlist.hpp"
#include "collect/this_machine.hpp"
#include "collect/transports/transport.hpp"

namespace gpuforensics::collect {
namespace {

class LocalTransport : public Transport {
 public:
  std::string_view name() const override { return "local"; }

  std::vector<CommandWords> commands(const Destination& destination) const override {
    if (base::short_host(destination.host) != this_host()) return {};
    return {local_shell_command()};
  }
};

}  // namespace

CommandWords local_shell_command() { return {"sh", "-s"}; }

const Transport& local_transport() {
  static const LocalTransport transport;
  return transport;
}

}  // namespace gpuforensics::collect
