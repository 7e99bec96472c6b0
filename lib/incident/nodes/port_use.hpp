#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "incident/nodes/node_view.hpp"

namespace gpuforensics::incident {

/// Which ports matter. Spare ports are often down or slow, and that blames nothing.
class PortUse {
 public:
  PortUse(const Incident& incident, const Attempt* attempt, const std::vector<NodeView>& nodes);

  /// The job's ranks or its errors name the port.
  bool is_used(const PortView& port) const;
  /// The job names ports, and on no node one of this name.
  bool is_spare(const PortView& port) const;
  /// It was up in an earlier sample, or the port of its name is up on most other nodes.
  bool should_be_up(const PortView& port) const;
  /// No other node shows its like, and it is the only one down of the node's four or more InfiniBand ports.
  bool is_alone_down(const NodeView& node, const PortView& port) const;
  /// The rate that it would have if it were like its peers: the port of its name on most other nodes, or else
  /// all the node's other ports of its model.
  std::optional<double> expected_rate(const NodeView& node, const PortView& port) const;

 private:
  std::vector<const PortView*> peers_of(const PortView& port) const;

  std::map<std::string, std::set<std::string>> hosts_using_;  // by the port's name
  std::map<std::string, std::vector<const PortView*>> by_name_;
};

}  // namespace gpuforensics::incident
