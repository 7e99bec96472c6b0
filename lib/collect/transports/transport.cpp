#include "collect/transports/transport.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

void add_routes(const Transport& transport, const Destination& destination, std::vector<Route>& routes) {
  if (!transport.serves(destination.config.via)) return;
  for (CommandWords& argv : transport.commands(destination)) routes.push_back({&transport, std::move(argv)});
}

}  // namespace

std::vector<Route> routes_to(const Destination& destination) {
  std::vector<Route> routes;
  add_routes(local_transport(), destination, routes);
  if (!routes.empty() || !is_plain_host_name(destination.host)) return routes;
  for (const Transport* transport : {&srun_transport(), &kubectl_transport(), &ssh_transport()})
    add_routes(*transport, destination, routes);
  return routes;
}

bool is_plain_host_name(std::string_view name) {
  return !name.empty() && name[0] != '-' && std::all_of(name.begin(), name.end(), [](char c) {
    return base::is_alnum(c) || base::contains("._-:", std::string_view(&c, 1));
  });
}

}  // namespace gpuforensics::collect
