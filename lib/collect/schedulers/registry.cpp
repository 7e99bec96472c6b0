#include "collect/schedulers/registry.hpp"

#include <fmt/core.h>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {

const std::vector<const Scheduler*>& schedulers() {
  static const std::vector<const Scheduler*> all{&site_scheduler(), &slurm_scheduler(), &pbs_scheduler(),
                                                 &lsf_scheduler(), &kubernetes_scheduler()};
  return all;
}

std::vector<std::string> scheduler_names() {
  std::vector<std::string> names;
  for (const Scheduler* scheduler : schedulers()) {
    if (scheduler != &site_scheduler()) names.emplace_back(scheduler->name());
  }
  return names;
}

std::vector<const Scheduler*> present_schedulers(const Config& config) {
  if (!config.scheduler.empty() && !base::has(scheduler_names(), config.scheduler)) {
    throw base::Error("", fmt::format("the configured scheduler '{}' is not known", config.scheduler),
                      fmt::format("Use one of: {}.", base::join(scheduler_names(), ", ")));
  }
  std::vector<const Scheduler*> present = schedulers();
  std::erase_if(present, [&](const Scheduler* scheduler) {
    if (config.scheduler.empty() || scheduler == &site_scheduler()) return !scheduler->is_present(config);
    return scheduler->name() != config.scheduler;
  });
  return present;
}

const Scheduler& describer_for(const Scheduler& lister, const Config& config) {
  const Scheduler& site = site_scheduler();
  return site.is_present(config) && lister.job_flag() == site.job_flag() ? site : lister;
}

}  // namespace gpuforensics::collect
