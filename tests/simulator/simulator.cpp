#include "simulator/simulator.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "simulator/story.hpp"

namespace gpuforensics::simulator {
namespace {

/// 2026-03-04T02:14:34Z.
constexpr Time fault_time{seconds(1'772'590'474)};
constexpr seconds start_up{45};
constexpr milliseconds slow_step_time{3900};

const Fault& fault_named(const std::string& name) {
  for (const auto faults : {node_faults(), job_faults()}) {
    for (const Fault& fault : faults) {
      if (fault.name == name) return fault;
    }
  }
  throw base::Error("", "there is no fault called '" + name + "'",
                    "Choose one of: " + base::join(fault_names(), ", ") + ".");
}

void check_scenario(const Scenario& scenario) {
  const auto require = [](bool holds, const char* remedy) {
    if (!holds) throw base::Error("", "the scenario makes no sense", remedy);
  };
  require(scenario.ranks >= 2 && scenario.ranks <= 131'072, "Give from 2 to 131072 ranks.");
  require(scenario.gpus_per_node >= 1 && scenario.gpus_per_node <= 8, "Give from 1 to 8 GPUs a node.");
  require(scenario.culprit.value_or(0) >= 0 && scenario.culprit.value_or(0) < scenario.ranks,
          "Name a culprit among the ranks.");
  require(scenario.group_size == 0 || (scenario.group_size > 1 && scenario.ranks % scenario.group_size == 0),
          "Give a group size above 1 that divides the ranks.");
  require(scenario.steps >= 1 && scenario.retries >= 0 && scenario.skew_ms >= 0,
          "Give at least one step, and no negative count.");
}

Truth truth_of(const Fault& fault, const Run& run) {
  static const std::map<std::string, std::string> states = {
      {"COMPLETED", "completed"},  {"FAILED", "failed"},
      {"OUT_OF_MEMORY", "failed"}, {"RUNNING", "running"},
      {"TIMEOUT", "timeout"},      {"PREEMPTED", "preempted"},
      {"NODE_FAIL", "node_fail"},  {"CANCELLED by 1001", "cancelled"}};
  Truth truth{states.at(run.slurm_state), std::string(fault.domain), std::string(fault.sub_domain)};
  if (fault.names != Fault::Names::nothing) truth.host = run.host(run.culprit_node());
  if (fault.names == Fault::Names::rank) truth.rank = run.culprit;
  if (fault.names == Fault::Names::gpu) truth.pci = run.pci(run.culprit);
  return truth;
}

void run_into_fault(Run& run, const Fault& fault) {
  const std::int64_t steps = fault.onset == Fault::Onset::at_start ? 0 : run.scenario.steps;
  const std::int64_t slow_steps = fault.onset == Fault::Onset::slow ? steps / 2 : 0;
  const Time last_step =
      fault.onset == Fault::Onset::after_hang ? fault_time + seconds(3) - watchdog_timeout : fault_time;
  run.now = last_step - step_time * (steps - slow_steps) - slow_step_time * slow_steps;
  run.start = run.now - start_up;
  if (fault.inject == complete) run.slurm_state = "COMPLETED";
  write_boot(run);
  if (run.scenario.noise) add_node_noise(run);
  if (steps > 0) form_job(run);
  train(run, steps - slow_steps, step_time);
  train(run, slow_steps, slow_step_time);
  fault.inject(run);
  run.flush();
  if (run.scenario.node_evidence) write_probes(run);
}

/// Each retry but the last is preempted.
void run_again(Run& run, Time start) {
  run.start = start;
  run.now = start + start_up;
  const bool is_last = run.attempt == run.scenario.retries;
  if (is_last) run.slurm_state = "COMPLETED";
  form_job(run);
  train(run, run.scenario.steps, step_time);
  fault_named(is_last ? "none" : "preempted").inject(run);
  run.flush();
}

Incident tell_story(const Scenario& scenario, Output output) {
  check_scenario(scenario);
  const Fault& fault = fault_named(scenario.fault);
  Run first(scenario, output, 0);
  run_into_fault(first, fault);
  if (scenario.scheduler_records) write_accounting(first);
  const bool has_failed = first.slurm_state != "COMPLETED" && first.slurm_state != "RUNNING";
  Time end = first.end;
  for (int attempt = 1; has_failed && attempt <= scenario.retries; ++attempt) {
    Run retry(scenario, output, attempt);
    run_again(retry, end + minutes(4));
    if (scenario.scheduler_records) write_accounting(retry);
    end = retry.end;
  }
  return {output.finish(scenario), truth_of(fault, first)};
}

}  // namespace

std::vector<std::string> fault_names() {
  std::vector<std::string> names;
  for (const auto faults : {node_faults(), job_faults()}) {
    for (const Fault& fault : faults) names.emplace_back(fault.name);
  }
  return names;
}

Incident simulate(const Scenario& scenario) { return tell_story(scenario, Output()); }

Truth simulate_into(const Scenario& scenario, const std::string& folder) {
  return tell_story(scenario, Output(folder)).truth;
}

std::int64_t steps_for_size(Scenario scenario, std::uint64_t bytes) {
  const auto size_at = [&](std::int64_t steps) {
    scenario.steps = steps;
    std::int64_t size = 0;
    for (const auto& file : simulate(scenario).files) size += static_cast<std::int64_t>(file.second.size());
    return size;
  };
  const std::int64_t first = size_at(1);
  const std::int64_t each = std::max<std::int64_t>(1, (size_at(3) - first) / 2);
  return 1 + std::max<std::int64_t>(0, static_cast<std::int64_t>(bytes) - first) / each;
}

std::string expected_json(const Truth& truth) {
  return base::dump_json(
      {{"terminal_state", truth.terminal_state},
       {"domain", truth.domain},
       {"sub_domain", truth.sub_domain.empty() ? base::Json::array() : base::Json::array({truth.sub_domain})},
       {"host", base::or_null(truth.host)},
       {"rank", base::or_null(truth.rank)},
       {"pci", base::or_null(truth.pci)},
       {"blames_nobody", truth.host.empty()},
       {"basis", "synthetic"}});
}

}  // namespace gpuforensics::simulator
