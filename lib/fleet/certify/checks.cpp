#include "fleet/certify/checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "assess/drift.hpp"
#include "assess/triage.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "fleet/certify/training.hpp"

namespace gpuforensics::fleet {
namespace {

using Status = CheckResult::Status;

HostGroup named_hosts(std::vector<std::string> hosts) {
  std::erase_if(hosts, [](const std::string& host) { return !incident::is_named_host(host); });
  return as_group(std::move(hosts));
}

HostGroup hosts_or_sample(const std::vector<std::string>& hosts, const CheckEvidence& sample) {
  HostGroup named = named_hosts(hosts);
  return named.empty() ? sample.hosts : named;
}

/// One node's good result must not certify another, so evidence that names no node is accepted only where a
/// single node is being certified.
void require_coverage(const std::string& check, const CheckEvidence& sample,
                      const std::vector<std::string>& shown, CheckResults& results) {
  const HostGroup covered = named_hosts(shown);
  if (covered.empty() && sample.hosts.size() == 1) return;
  HostGroup absent = sample.hosts;
  std::erase_if(absent, [&](const std::string& host) { return base::has(covered, base::short_host(host)); });
  if (!absent.empty())
    results.push_back({check, Status::missing, absent, "the evidence for this check does not cover them"});
}

std::optional<CheckResult> objection_of(const assess::Check& check, bool allow_warnings,
                                        const CheckEvidence& sample) {
  using assess::Health;
  if (check.status == Health::fail || (check.status == Health::warn && !allow_warnings)) {
    std::vector<std::string> hosts;
    for (const assess::Observation& seen : check.observations) {
      if (seen.status == check.status) hosts.push_back(seen.host);
    }
    return CheckResult{
        .check = "triage",
        .status = Status::fail,
        .hosts = hosts_or_sample(hosts, sample),
        .summary = fmt::format("{}: {}", check.title, check.value),
        .source = check.observations.empty() ? extract::Citation() : check.observations.front().source};
  }
  // A version that is newer than the data was collected, and is no reason to keep a node out.
  const bool is_beyond_data =
      !check.observations.empty() && check.observations.front().status == Health::unknown;
  if ((check.status != Health::unknown || is_beyond_data) && check.missing_hosts.empty()) return std::nullopt;
  return CheckResult{"triage", Status::missing, hosts_or_sample(check.missing_hosts, sample),
                     fmt::format("{}: not collected (to do without it, skip {})", check.title, check.id)};
}

void require_known_ids(const Thresholds::Triage& wanted, const assess::Triage& triage) {
  std::vector<std::string> questions;
  std::vector<std::string> checks;
  for (const assess::TriageQuestion& question : triage.questions) {
    questions.push_back(question.id);
    for (const assess::Check& check : question.checks) checks.push_back(check.id);
  }
  const auto require = [](const std::vector<std::string>& ids, const std::vector<std::string>& known) {
    for (const std::string& id : ids) {
      if (base::has(known, id)) continue;
      throw base::Error("--thresholds", fmt::format("triage has no '{}'", id),
                        "Use these: " + base::join(known, ", ") + ".");
    }
  };
  require(wanted.questions, questions);
  require(wanted.skip, checks);
}

CheckResult judge_bandwidth(const Thresholds::Bandwidth& wanted, const extract::BandwidthRun& run,
                            const CheckEvidence& sample) {
  CheckResult result{.check = "nccl_tests",
                     .status = Status::fail,
                     .hosts = hosts_or_sample(run.hosts, sample),
                     .measured = bandwidth_of(run, wanted.peak),
                     .source = run.average_bus_gbps ? run.summary : run.citation};
  const std::size_t nodes = node_count_of(run, sample);
  const double* least = base::lookup(wanted.least, wanted.least.contains(nodes) ? nodes : 0);
  if (wrong_values(run) > 0) {
    result.summary = "the run computed wrong values";
  } else if (!run.average_bus_gbps || !result.measured) {
    result.summary = "the run did not finish";
  } else if (least == nullptr) {
    result.status = Status::missing;
    result.summary =
        fmt::format("the thresholds have no bandwidth for a run on {}", base::counted(nodes, "node"));
  } else {
    result.limit = *least;
    if (*result.measured >= *least) result.status = Status::pass;
    result.summary = fmt::format("the {} bus bandwidth is {:g} GB/s; the least allowed is {:g}",
                                 wanted.peak ? "peak" : "average", *result.measured, *least);
  }
  return result;
}

std::optional<CheckResult> diagnostic_objection(const incident::PlacedEvent& event,
                                                const Thresholds::Diagnostic& wanted,
                                                const CheckEvidence& sample) {
  CheckResult result{
      .check = "dcgm_diag", .hosts = hosts_or_sample({event.place.host}, sample), .source = event.citation};
  if (event.kind == "dcgm.failed" || (event.kind == "dcgm.warned" && !wanted.allow_warnings)) {
    const std::string_view test = event.fields.get("test");
    result.status = Status::fail;
    result.summary = fmt::format("the {} {}", test.empty() ? "diagnostic" : fmt::format("{} test", test),
                                 event.kind.substr(5));
  } else if (event.kind == "dcgm.not_run") {
    result.summary = "the diagnostic did not run";
  } else if (event.kind == "dcgm.incomplete") {
    result.summary = "the diagnostic is incomplete";
  } else {
    return std::nullopt;
  }
  if (event.place.gpu) result.summary += fmt::format(" on GPU {}", *event.place.gpu);
  if (event.fields.has("message")) result.summary += fmt::format(": {}", event.fields.get("message"));
  return result;
}

CheckResult judge_step_time(double limit, const TrainingFigures& figures) {
  if (!figures.step_seconds) return {"step_time", Status::missing, {}, "no progress lines give a step time"};
  return {
      "step_time",
      *figures.step_seconds <= limit ? Status::pass : Status::fail,
      {},
      fmt::format("the median step takes {:.4g} s; the most allowed is {:g}", *figures.step_seconds, limit),
      figures.step_seconds,
      limit};
}

CheckResult judge_goodput(double limit, const TrainingFigures& figures) {
  if (!figures.goodput)
    return {"goodput", Status::missing, {}, "no progress lines with times give the goodput"};
  const std::string restarts =
      figures.restarts == 0 ? ""
                            : fmt::format(" after {} and {}", base::counted(figures.restarts, "restart"),
                                          base::counted(figures.lost_steps, "lost step"));
  return {"goodput",
          *figures.goodput >= limit ? Status::pass : Status::fail,
          {},
          fmt::format("goodput is {:.1f}%{}; the least allowed is {:g}%", *figures.goodput * 100, restarts,
                      limit * 100),
          figures.goodput,
          limit};
}

}  // namespace

CheckResults check_triage(const Thresholds::Triage& wanted, const CheckEvidence& sample,
                          const assess::CheckCatalogue& catalogue) {
  const assess::Triage triage = assess::triage(*sample.analysis, catalogue);
  require_known_ids(wanted, triage);
  CheckResults results;
  std::size_t passed = 0;
  std::vector<std::string> warnings;
  for (const assess::TriageQuestion& question : triage.questions) {
    for (const assess::Check& check : question.checks) {
      if (!base::has(wanted.questions, question.id) || base::has(wanted.skip, check.id)) continue;
      if (auto objection = objection_of(check, wanted.allow_warnings, sample)) {
        results.push_back(std::move(*objection));
      } else if (check.status != assess::Health::not_applicable) {
        ++passed;
        if (check.status == assess::Health::warn) warnings.push_back(check.title);
      }
    }
  }
  const HostGroup hosts = hosts_or_sample(triage.hosts, sample);
  if (passed > 0) {
    results.push_back({"triage", Status::pass, hosts,
                       base::counted(passed, "check") + " passed" +
                           (warnings.empty() ? "" : ", with warnings: " + base::join(warnings, ", "))});
  }
  if (results.empty())
    results.push_back({"triage", Status::missing, hosts, "none of the chosen checks applies"});
  require_coverage("triage", sample, triage.hosts, results);
  return results;
}

CheckResults check_drift(const assess::Lock& lock, const CheckEvidence& sample,
                         const assess::CheckCatalogue& catalogue) {
  const assess::Drift drift = assess::drift_from_lock(lock, *sample.analysis, catalogue);
  CheckResults results;
  for (const assess::Difference& difference : drift.differences) {
    results.push_back({.check = "drift",
                       .status = Status::fail,
                       .hosts = hosts_or_sample(difference.hosts, sample),
                       .summary = assess::describe(difference),
                       .source = difference.source});
  }
  const HostGroup hosts = hosts_or_sample(drift.hosts, sample);
  HostGroup unchecked;
  for (const assess::NotCollected& gap : drift.not_collected)
    base::append(unchecked, gap.hosts.empty() ? hosts : gap.hosts);
  if (!drift.inconclusive.empty())
    results.push_back(
        {"drift", Status::missing, unchecked.empty() ? hosts : as_group(unchecked), drift.inconclusive});
  if (results.empty()) results.push_back({"drift", Status::pass, hosts, "the stack matches the lock file"});
  require_coverage("drift", sample, drift.hosts, results);
  return results;
}

CheckResults check_diagnostic(const Thresholds::Diagnostic& wanted, const CheckEvidence& sample) {
  const incident::Incident& incident = sample.analysis->incident;
  // For each file with a diagnostic, the hosts that it has a result about.
  std::map<std::string, std::vector<std::string>> judged;
  for (const incident::File& file : incident.files) {
    if (file.types.contains("dcgm_diag")) judged[file.name];
  }
  if (judged.empty())
    return {{"dcgm_diag", Status::missing, sample.hosts, "there is no output of 'dcgmi diag'"}};
  CheckResults results;
  std::vector<std::string> hosts;
  for (const incident::PlacedEvent& event : incident.events) {
    std::vector<std::string>* own = base::lookup(judged, event.citation.file);
    if (own == nullptr || !event.kind.starts_with("dcgm.")) continue;
    own->push_back(event.place.host);
    hosts.push_back(event.place.host);
    if (auto objection = diagnostic_objection(event, wanted, sample))
      results.push_back(std::move(*objection));
  }
  for (const auto& [file, own] : judged) {
    if (own.empty())
      results.push_back(
          {.check = "dcgm_diag", .hosts = sample.hosts, .summary = "no test passed", .source = {file}});
  }
  if (results.empty())
    results.push_back({"dcgm_diag", Status::pass, hosts_or_sample(hosts, sample), "no test failed"});
  require_coverage("dcgm_diag", sample, hosts, results);
  return results;
}

std::optional<double> bandwidth_of(const extract::BandwidthRun& run, bool peak) {
  return peak ? peak_bus_gbps(run) : run.average_bus_gbps;
}

std::size_t node_count_of(const extract::BandwidthRun& run, const CheckEvidence& sample) {
  return hosts_or_sample(run.hosts, sample).size();
}

CheckResults check_bandwidth(const Thresholds::Bandwidth& wanted, const CheckEvidence& sample) {
  CheckResults results;
  std::vector<std::string> hosts;
  for (const extract::BandwidthRun& run : sample.analysis->incident.job_facts.bandwidth_runs) {
    results.push_back(judge_bandwidth(wanted, run, sample));
    base::append(hosts, run.hosts);
  }
  if (results.empty())
    return {{"nccl_tests", Status::missing, sample.hosts, "there is no output of nccl-tests"}};
  require_coverage("nccl_tests", sample, hosts, results);
  return results;
}

CheckResults check_training(const Thresholds::Training& wanted, const CheckEvidence& sample) {
  const std::vector<incident::Attempt>& attempts = sample.analysis->incident.attempts;
  const TrainingFigures figures = training_figures(attempts);
  CheckResults results;
  if (wanted.max_step_seconds) results.push_back(judge_step_time(*wanted.max_step_seconds, figures));
  if (wanted.min_goodput) results.push_back(judge_goodput(*wanted.min_goodput, figures));
  using State = attribute::TerminalState;
  const State end = sample.analysis->verdict.final_state;
  if (figures.step_seconds && end != State::completed) {
    if (end != State::running && end != State::unknown) {
      results.push_back(
          {"training", Status::fail, {}, fmt::format("the run ended as {}", attribute::name_of(end))});
    } else if (figures.steps_left > 0) {
      results.push_back(
          {"training",
           Status::missing,
           {},
           fmt::format("the log stops {} before the run's end", base::counted(figures.steps_left, "step"))});
    }
  }
  // The attempt's list of hosts may have come from --nodes, so it does not show where the job ran.
  std::vector<std::string> hosts;
  if (!attempts.empty() && attempts.back().record) hosts = attempts.back().record->hosts;
  for (const incident::File& file : sample.analysis->incident.files) {
    if (!attempts.empty() && attempts.back().files.contains(file.name)) base::append(hosts, file.hosts);
  }
  for (CheckResult& result : results) result.hosts = hosts_or_sample(hosts, sample);
  require_coverage("training", sample, hosts, results);
  return results;
}

}  // namespace gpuforensics::fleet
