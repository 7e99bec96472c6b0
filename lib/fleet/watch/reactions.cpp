#include "fleet/watch/reactions.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/system/output.hpp"
#include "fleet/remediate/remediate.hpp"

namespace gpuforensics::fleet {

std::vector<WatchEvent> hand_to_remediation(const WatchSettings& settings,
                                            const std::vector<attribute::Verdict>& verdicts) {
  // A repair may reboot this very node, so the rest is left to a run elsewhere.
  const Remediation result = remediate(
      settings.policy.value(), *make_scheduler(settings.policy.value().scheduler),
      {.verdicts = verdicts, .apply = settings.apply, .drain_only = true, .cancelled = settings.cancelled});
  std::vector<WatchEvent> events;
  for (const LoggedAction& step : result.steps) {
    if (step.result == "failed") throw base::Error("", step.detail, "");
    const std::string what =
        step.action == "skip" ? "Not drained" : fmt::format("{} {}", step.action, step.result);
    events.push_back({.source = "watch",
                      .kind = "watch.remediation",
                      .summary = fmt::format("{}: {}", what, step.detail),
                      .details = {{"action", step.action}, {"result", step.result}}});
  }
  return events;
}

WatchEvent collect_own_evidence(const WatchSettings& settings, base::Time now) {
  base::make_folder(settings.collect_folder);
  const std::string bundle = fmt::format("{}/{}-{}-RAW.tar.zst", settings.collect_folder, settings.host,
                                         base::format_time(now, "%Y%m%dT%H%M%SZ"));
  std::vector<std::string> argv{own_program(), "collect", "--local", "--since", "1h", "-o", bundle};
  if (std::error_code ignored; std::filesystem::is_regular_file(settings.kernel_log, ignored))
    argv.push_back(std::filesystem::absolute(settings.kernel_log));
  const base::ProcessResult result =
      base::run({.argv = argv, .timeout = std::chrono::minutes(10), .cancelled = settings.cancelled});
  if (!result.ok())
    return {"watch", "watch.failed", WatchEvent::Severity::warning,
            "The collection " + describe_failure(result)};
  return {.source = "watch",
          .kind = "watch.collected",
          .summary = "The evidence is in " + bundle,
          .details = {{"bundle", bundle}}};
}

}  // namespace gpuforensics::fleet
