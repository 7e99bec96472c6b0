#include "fleet/schedulers/other_work.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/regex.hpp"
#include "base/system/resources.hpp"
#include "base/system/threads.hpp"
#include "base/text.hpp"
#include "fleet/schedulers/scheduler.hpp"

namespace gpuforensics::fleet {
namespace {

bool bypasses_scheduler(const std::string& command) {
  const base::Yaml programs = base::resource_yaml("matrices/presets/other-work.yaml");
  const auto runs_one_of = [&](std::string_view list) {
    return base::Regex(
               fmt::format(R"((?:^|[\s/;&|('"])(?:{})\s)", base::join(programs.at(list).texts(), "|")))
        .occurs_in(command);
  };
  return runs_one_of("direct") && !runs_one_of("scheduled");
}

/// A node that ssh does not reach counts as idle, since the test cannot start there either.
std::vector<std::string> nodes_with_busy_gpus(const std::vector<std::string>& nodes,
                                              const Cancelled& cancelled) {
  constexpr std::size_t most_logins_at_once = 32;
  std::vector<std::string> busy(nodes.size());
  base::ThreadPool pool(static_cast<unsigned>(std::min(nodes.size(), most_logins_at_once)));
  base::parallel_for(pool, nodes.size(), [&](std::size_t i) {
    const std::string pids =
        answer_or_nothing({"ssh", "-n", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10", nodes[i],
                           "nvidia-smi", "--query-compute-apps=pid", "--format=csv,noheader"},
                          cancelled);
    for (const std::string_view line : base::lines(pids)) {
      if (base::parse_int(base::trim(line))) busy[i] = nodes[i];
    }
  });
  std::erase(busy, "");
  return busy;
}

}  // namespace

std::string other_work(const std::string& command, const std::vector<std::string>& nodes,
                       const Cancelled& cancelled) {
  if (!bypasses_scheduler(command)) return {};
  for (const std::string& scheduler : scheduler_names()) {
    const std::vector<std::string> jobs = make_scheduler(scheduler)->other_jobs(nodes, cancelled);
    if (jobs.empty()) continue;
    return fmt::format("other work is running on {}: job {}", base::format_hostlist(nodes),
                       base::shorten(base::printable(base::join(jobs, ", ")), 100));
  }
  const std::vector<std::string> busy = nodes_with_busy_gpus(nodes, cancelled);
  return busy.empty() ? "" : "other work is running on the GPUs of " + base::format_hostlist(busy);
}

}  // namespace gpuforensics::fleet
