#include "collect/summary.hpp"

#include <fmt/core.h>

#include <map>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/this_machine.hpp"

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

std::string collect_command_for(const RunningJob& job) {
  const std::vector<std::string> hosts = job.hosts();
  const std::string pid = std::to_string(job.pid());
  if (hosts == std::vector{this_host()}) return "gpuforensics collect --local --pid " + pid;
  return command_line({"gpuforensics", "collect", "--nodes", base::format_hostlist(hosts), "--pid",
                       job.parts.front().host + ":" + pid});
}

std::vector<std::string> kill_commands_for(const RunningJob& job) {
  std::map<std::string, std::vector<std::string>> by_host;
  for (const JobPart& part : job.parts) {
    std::vector<std::string>& words = by_host[part.host];
    if (words.empty() && base::short_host(part.host) != this_host()) words = {"ssh", part.host};
    if (!base::has(words, "kill")) words.emplace_back("kill");
    // A launcher stops its ranks, unless it is only a script that spawned them.
    if (part.launcher_stops_ranks) {
      words.push_back(std::to_string(part.launchers.back()));
    } else {
      for (const RankProcess& rank : part.ranks) words.push_back(std::to_string(rank.pid));
    }
  }
  std::vector<std::string> commands;
  commands.reserve(by_host.size());
  for (const auto& [host, words] : by_host) commands.push_back(command_line(words));
  return commands;
}

base::Json to_json(const Summary& summary) {
  const Workload& workload = summary.workload;
  const auto second = [](base::Time time) {
    return base::format_time(std::chrono::floor<std::chrono::seconds>(time));
  };
  base::Json silences = base::Json::array();
  for (const Silence& silence : summary.silences)
    silences.push_back({{"hosts", silence.hosts}, {"reason", silence.reason}});
  base::Json others = base::Json::array();
  for (const RunningJob& job : summary.other_jobs)
    others.push_back({{"job", job.id()}, {"hosts", job.hosts()}, {"command", collect_command_for(job)}});
  return {{"scheduler", base::or_null(workload.scheduler)},
          {"job", base::or_null(workload.id)},
          {"since", second(workload.window().since)},
          {"until", second(workload.window().until)},
          {"hosts", workload.hosts},
          {"reached", summary.reached},
          {"incomplete", silences},
          {"running", !workload.running_on.empty()},
          {"safe_to_cancel", summary.is_safe_to_cancel()},
          {"other_jobs", others},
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
