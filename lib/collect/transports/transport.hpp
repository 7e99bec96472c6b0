#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collect/config.hpp"
#include "collect/workload.hpp"

// How `collect` gets a shell on a node. To add a way, implement `Transport` in a file of this folder, list it
// in transport.cpp, and add its name to `transports()` in collect/config.cpp, which checks --via.
namespace gpuforensics::collect {

/// The node to be reached, and what for.
struct Destination {
  const std::string& host;
  const Workload& workload;
  const Config& config;
  /// Seeing the job's processes matters more than seeing the whole node.
  bool wants_job = false;
};

using CommandWords = std::vector<std::string>;

/// One kind of transport. It keeps no state and runs nothing: it only says what to run.
class Transport {
 public:
  virtual ~Transport() = default;

  /// As --via spells it.
  virtual std::string_view name() const = 0;
  /// Whether it is tried under `--via VIA`.
  virtual bool serves(std::string_view via) const { return via == "auto" || via == name(); }
  /// Commands that run `sh -s` on the node with their stdin and stdout, the best first. None if it has no way
  /// there. They must never prompt.
  virtual std::vector<CommandWords> commands(const Destination& destination) const = 0;
  /// Whether it logs in to the user's account, which many refusals could lock.
  virtual bool logs_in() const { return false; }
};

const Transport& local_transport();
const Transport& srun_transport();
const Transport& kubectl_transport();
const Transport& ssh_transport();

/// One way to get a shell on one node.
struct Route {
  const Transport* transport = nullptr;
  CommandWords argv;
};

/// The routes to try, in order. This machine has only the local one, unless --via says otherwise. There are
/// none for a name that could be mistaken for an option or for shell syntax.
std::vector<Route> routes_to(const Destination& destination);

bool is_plain_host_name(std::string_view name);
/// A shell on this machine.
CommandWords local_shell_command();

}  // namespace gpuforensics::collect
