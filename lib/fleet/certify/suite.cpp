#include "fleet/certify/suite.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "attribute/no_evidence.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "fleet/isolate/node_test.hpp"
#include "fleet/launch_failure.hpp"
#include "fleet/schedulers/other_work.hpp"

namespace gpuforensics::fleet {
namespace {

void stop_if_cancelled(const SuiteRun& run) {
  if (run.cancelled && run.cancelled())
    throw base::Error("", "certification was interrupted", "Run it again.");
}

CheckEvidence sample_command(const std::string& check, const std::string& command, const HostGroup& hosts,
                             const Thresholds& thresholds, const SuiteRun& run) {
  if (std::string work = run.allow_busy ? "" : other_work(command, hosts, run.cancelled); !work.empty())
    return {.hosts = hosts, .absence = std::move(work)};
  Placeholders values = placeholders_for(hosts);
  values["host"] = hosts.front();
  const base::ProcessResult process =
      run_in_shell(fill_command(command, values), thresholds.timeout, run.cancelled);
  stop_if_cancelled(run);
  if (!run.output_folder.empty())
    keep_output(run.output_folder, hosts.size() == 1 ? fmt::format("{}-{}", check, hosts.front()) : check,
                process);

  CheckEvidence sample{.hosts = hosts};
  if (const std::string failure = launch_failure(process); !failure.empty()) {
    sample.absence = "its command " + failure;
    return sample;
  }
  if (!process.ok()) sample.failure = "its command " + describe_failure(process);
  if (process.truncated) {
    sample.absence = "its command printed too much to be read whole";
    return sample;
  }
  // No host is in the name: only the text itself may say which nodes it is about.
  const std::string name = check + ".log";
  try {
    // The two streams are read as two files, so that a login banner on standard error cannot spoil a JSON
    // document.
    sample.analysis = std::make_shared<const attribute::Analysis>(attribute::analyse_texts(
        {{name, process.out}, {name + ".err", process.err}}, {.tz = run.overrides.tz}, run.ruleset));
  } catch (const base::Error&) {
    sample.absence = "its command printed nothing that could be read";
  }
  return sample;
}

/// A command with {host} runs on each node, side by side. Any other runs once.
std::vector<CheckEvidence> sample_check(const std::string& check, const std::string& command,
                                        const Thresholds& thresholds, const SuiteRun& run) {
  if (command.empty()) return {{.hosts = run.hosts, .absence = "the thresholds give it no 'run' command"}};
  if (run.on_progress)
    run.on_progress(fmt::format("Running {} on {}.", check, base::format_hostlist(run.hosts)));
  if (!base::contains(command, "{host}")) return {sample_command(check, command, run.hosts, thresholds, run)};
  std::vector<CheckEvidence> samples(run.hosts.size());
  base::ThreadPool pool(
      static_cast<unsigned>(std::min<std::uint64_t>(samples.size(), run.probes.config.fanout)));
  base::parallel_for(pool, samples.size(), [&](std::size_t i) {
    samples[i] = sample_command(check, command, {run.hosts[i]}, thresholds, run);
  });
  return samples;
}

std::vector<CheckEvidence> sample_nodes(const SuiteRun& run) {
  if (run.on_progress) run.on_progress(fmt::format("Probing {}.", base::format_hostlist(run.hosts)));
  base::ThreadPool pool;
  attribute::Analyser analyser(run.ruleset, {}, pool);
  const bundle::InputReport report{
      .records = run.local ? collect::probe_this_node(analyser.consumer(), run.probes)
                           : collect::probe_hosts(run.hosts, analyser.consumer(), run.probes)};
  stop_if_cancelled(run);
  std::vector<CheckEvidence> samples;
  CheckEvidence reached{.hosts = run.hosts};
  for (const bundle::Record& record : report.records) {
    if (!collect::is_unreached_host(record)) continue;
    samples.push_back({.hosts = {record.host}, .absence = "the node could not be reached: " + record.reason});
    std::erase_if(reached.hosts, [&](const std::string& host) {
      return base::short_host(host) == base::short_host(record.host);
    });
  }
  if (reached.hosts.empty()) return samples;
  try {
    bundle::Overrides overrides = run.overrides;
    overrides.nodes = base::format_hostlist(reached.hosts);
    reached.analysis = std::make_shared<const attribute::Analysis>(analyser.finish(report, overrides));
  } catch (const base::Error& error) {
    reached.absence = error.cause();
  }
  samples.push_back(std::move(reached));
  return samples;
}

}  // namespace

SuiteEvidence saved_evidence(const std::function<attribute::Analysis()>& analyse, const HostGroup& hosts) {
  CheckEvidence sample{.hosts = hosts};
  try {
    sample.analysis = std::make_shared<const attribute::Analysis>(analyse());
  } catch (const attribute::NoEvidence& error) {
    sample.absence = error.cause();
  }
  const std::vector<CheckEvidence> all{sample};
  return {all, all, all, all};
}

SuiteEvidence run_suite(const Thresholds& thresholds, const SuiteRun& run) {
  require_host_names(run.hosts);
  SuiteEvidence evidence;
  if (thresholds.dcgm_diag)
    evidence.dcgm_diag = sample_check("dcgm_diag", thresholds.dcgm_diag->run, thresholds, run);
  if (thresholds.nccl_tests)
    evidence.nccl_tests = sample_check("nccl_tests", thresholds.nccl_tests->run, thresholds, run);
  if (thresholds.training)
    evidence.training = sample_check("training", thresholds.training->run, thresholds, run);
  if (thresholds.triage || !thresholds.lock.empty()) evidence.nodes = sample_nodes(run);
  return evidence;
}

}  // namespace gpuforensics::fleet
