#include "fleet/isolate/trials.hpp"

#include <algorithm>
#include <iterator>

#include "base/text.hpp"

namespace gpuforensics::fleet {

Trials::Trials(const std::vector<TestRun>& recorded, std::uint64_t repeat, RunTest run)
    : repeat_(repeat), run_(std::move(run)) {
  for (const TestRun& earlier : recorded) outcomes_[earlier.nodes].recorded.push_back(earlier.failed);
}

bool Trials::fails(const HostGroup& group, const std::string& purpose) {
  Outcomes& seen = outcomes_[group];
  const bool first_trial = !seen.passed && !seen.failed;
  for (std::uint64_t i = 0; i < repeat_ && !pending_; ++i) {
    const std::optional<bool> failed = seen.used < seen.recorded.size()
                                           ? std::optional<bool>(seen.recorded[seen.used++])
                                           : run_({group, purpose});
    if (!failed) {
      pending_ = {group, purpose};
      break;
    }
    (*failed ? seen.failed : seen.passed) = true;
    intermittent_ |= seen.failed && seen.passed;
    if (*failed) {
      ++failures_;
      distrust(group);
      return true;
    }
  }
  if (first_trial) passed_.push_back(group);
  return false;
}

bool Trials::has_failed(const HostGroup& group, const std::string& purpose) {
  const Outcomes& seen = outcomes_[group];
  return seen.failed || (!seen.passed && fails(group, purpose));
}

void Trials::distrust(const HostGroup& group) { std::erase(passed_, group); }

HostGroup joined(HostGroup a, const HostGroup& b) {
  a.insert(a.end(), b.begin(), b.end());
  return as_group(std::move(a));
}

HostGroup without(const HostGroup& a, const HostGroup& b) {
  HostGroup rest;
  std::set_difference(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(rest), base::natural_less);
  return rest;
}

}  // namespace gpuforensics::fleet
