#include "collect/schedulers/registry.hpp"

namespace gpuforensics::collect {

const std::vector<const Scheduler*>& schedulers() {
  static const std::vector<const Scheduler*> all{&site_scheduler(), &slurm_scheduler(),
                                                 &kubernetes_scheduler()};
  return all;
}

}  // namespace gpuforensics::collect
