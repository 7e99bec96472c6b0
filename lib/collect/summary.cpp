#include "collect/summary.hpp"

#include <fmt/core.h>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {

std::string provider_request(const Summary& summary) {
  if (summary.withheld.empty()) return {};
  const Window window = summary.workload.window();
  const auto minute = [](base::Time time) { return base::format_time(time, "%Y-%m-%d %H:%M"); };
  return fmt::format("We are investigating {} on {}. For {} to {} UTC, please send us: {}.",
                     summary.workload.id.empty() ? "a failure" : "job " + summary.workload.id,
                     base::format_hostlist(summary.withheld_on), minute(window.since), minute(window.until),
                     base::join(summary.withheld, "; "));
}

base::Json to_json(const Summary& summary) {
  const Workload& workload = summary.workload;
  const auto second = [](base::Time time) {
    return base::format_time(std::chrono::floor<std::chrono::seconds>(time));
  };
  base::Json silences = base::Json::array();
  for (const Silence& silence : summary.silences)
    silences.push_back({{"hosts", silence.hosts}, {"reason", silence.reason}});
  return {{"scheduler", base::or_null(workload.scheduler)},
          {"job", base::or_null(workload.id)},
          {"since", second(workload.window().since)},
          {"until", second(workload.window().until)},
          {"hosts", workload.hosts},
          {"reached", summary.reached},
          {"incomplete", silences},
          {"running", !workload.running_on.empty()},
          {"safe_to_cancel", summary.is_safe_to_cancel()},
          {"partial", summary.partial},
          {"provider_request", base::or_null(provider_request(summary))}};
}

base::Error nothing_collected(const Evidence& evidence) {
  for (const bundle::Record& record : evidence.records()) {
    if (record.reason.empty() || record.status == Status::skipped) continue;
    return {"",
            fmt::format("nothing could be collected; {}: {}", record.host.empty() ? record.type : record.host,
                        record.reason),
            record.remedy};
  }
  return {"", "nothing could be collected", "Check --via and --probes; --dry-run shows what would be run."};
}

}  // namespace gpuforensics::collect
