#include "collect/workload.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

Window window_of(const std::vector<Attempt>& attempts) {
  Window window{attempts.front().start, attempts.front().start};
  for (const Attempt& attempt : attempts)
    window.until = std::max(window.until, attempt.end.value_or(base::now()));
  return window;
}

}  // namespace

void choose_attempts(std::vector<Attempt> attempts, const std::string& choice, Workload& workload) {
  std::stable_sort(attempts.begin(), attempts.end(),
                   [](const Attempt& a, const Attempt& b) { return a.start < b.start; });
  workload.lifetime = window_of(attempts);
  if (!choice.empty()) {
    const auto count = static_cast<std::int64_t>(attempts.size());
    const std::int64_t number = choice == "last" ? count : base::parse_int(choice).value_or(0);
    if (number < 1 || number > count) {
      throw base::Error("--attempt",
                        fmt::format("job {} has {}", workload.id, base::counted(attempts.size(), "attempt")),
                        "Pick one of those, counting from 1, or leave the flag out to take them all.");
    }
    attempts = {attempts[static_cast<std::size_t>(number - 1)]};
  }
  workload.span = window_of(attempts);
  for (const Attempt& attempt : attempts) {
    base::append(workload.hosts, attempt.hosts);
    if (!attempt.end) base::append(workload.running_on, attempt.hosts);
  }
  base::sort_unique(workload.hosts, base::natural_less);
  base::sort_unique(workload.running_on, base::natural_less);
}

}  // namespace gpuforensics::collect
