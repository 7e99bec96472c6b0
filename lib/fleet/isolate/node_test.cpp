#include "fleet/isolate/node_test.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/nccl/nccl_tests.hpp"
#include "fleet/isolate/launchers/launcher.hpp"
#include "fleet/launch_failure.hpp"
#include "fleet/schedulers/other_work.hpp"

namespace gpuforensics::fleet {
namespace {

std::optional<double> last_figure(const std::string& output, const std::string& pattern) {
  const RE2 expression(pattern, RE2::Quiet);
  re2::StringPiece rest(output);
  std::optional<double> figure;
  for (std::string text; !rest.empty();) {
    const std::size_t before = rest.size();
    if (!RE2::FindAndConsume(&rest, expression, &text)) break;
    if (const auto value = base::parse_double(text)) figure = value;
    if (rest.size() == before) rest.remove_prefix(1);
  }
  return figure;
}

std::string missed_bound(const NodeTest& test, const std::optional<double>& measured) {
  if (!test.at_least && !test.at_most) return {};
  const std::string_view figure = test.measure.empty() ? "bus bandwidth" : "measured value";
  if (!measured) return fmt::format("printed no {}", figure);
  if (test.at_least && *measured < *test.at_least) {
    return fmt::format("had a {} of {}, below {}", figure, *measured, *test.at_least);
  }
  if (test.at_most && *measured > *test.at_most) {
    return fmt::format("had a {} of {}, above {}", figure, *measured, *test.at_most);
  }
  return {};
}

/// Cancels what a command that timed out has left behind. Returns true if its job had yet to start.
bool cancel_submitted_jobs(const NodeTest& test, const base::ProcessResult& process) {
  bool was_queued = false;
  for (const Launcher* launcher : launchers())
    was_queued |= process.timed_out && launcher->cancel_submitted_job(test.command, process);
  return was_queued;
}

/// Throws for a run that passed without touching the fabric. One that failed counts, because a node whose
/// adapter is gone falls back to TCP too, and then cannot reach its peers.
void require_rdma(const NodeTest& test, const TestRun& run, const base::ProcessResult& process) {
  if (!test.needs_rdma || run.nodes.size() < 2 || !process.ok() ||
      !base::contains(process.out, "NCCL INFO Using network Socket"))
    return;
  throw base::Error(
      "",
      fmt::format("the test ran over TCP on {}, so it says nothing of their fabric",
                  base::format_hostlist(run.nodes)),
      "This run was not recorded. Give the pods their RDMA devices with --resource and --network, and use an "
      "image with libibverbs. On a cluster that has only TCP, give --allow-tcp.");
}

/// Whether the hosts that a run printed are all of `nodes`. A pod, or a node whose host name is not its name
/// in the scheduler, prints another name. Where no name matches, it is enough that there are as many.
bool names_all(const HostGroup& printed, const HostGroup& nodes) {
  const auto named = std::count_if(nodes.begin(), nodes.end(), [&](const std::string& node) {
    return base::has(printed, base::short_host(node));
  });
  return named == std::ssize(nodes) || (named == 0 && printed.size() == nodes.size());
}

/// What shows that finished runs of nccl-tests left some of the nodes out, as a clause, or "".
std::string missed_nodes(const NodeTest& test, const HostGroup& nodes,
                         const std::vector<extract::BandwidthRun>& benchmarks,
                         const std::optional<double>& measured) {
  HostGroup all;
  std::size_t finished = 0;
  for (const extract::BandwidthRun& benchmark : benchmarks) {
    if (!benchmark.average_bus_gbps || benchmark.hosts.empty()) continue;
    if (names_all(benchmark.hosts, nodes)) return {};
    base::append(all, benchmark.hosts);
    ++finished;
  }
  all = as_group(std::move(all));
  if (finished == 0) {
    const bool is_of_one_rank =
        test.is_one_benchmark && nodes.size() > 1 && test.measure.empty() && measured == 0.0;
    return is_of_one_rank ? "its bus bandwidth is 0, as in a run of one rank" : "";
  }
  if (!names_all(all, nodes)) return "nccl-tests ran on " + base::format_hostlist(all);
  return test.is_one_benchmark ? "nccl-tests ran on each node apart" : "";
}

}  // namespace

void validate(const NodeTest& test) {
  if (!base::contains(test.command, "{nodes}")) {
    throw base::Error("--run", "the command has no {nodes}, so every run would test the same thing",
                      "Write it like 'srun -N {count} -w {nodes} ./test.sh'.");
  }
  if (test.measure.empty()) return;
  if (const RE2 expression(test.measure, RE2::Quiet); expression.NumberOfCapturingGroups() != 1) {
    throw base::Error("--measure", expression.ok() ? "it needs exactly one group" : expression.error(),
                      "Write it like 'step time: ([0-9.]+)'.");
  }
  if (!test.at_least && !test.at_most) {
    throw base::Error("--measure", "it has no bound", "Add --at-least or --at-most.");
  }
}

TestIdentity identity_of(const NodeTest& test) {
  std::string text = test.name.empty() ? test.command : test.name;
  const std::string figure = test.measure.empty() ? "bus bandwidth" : "'" + test.measure + "'";
  if (test.at_least) text += fmt::format(", with {} at least {}", figure, *test.at_least);
  if (test.at_most) text += fmt::format(", with {} at most {}", figure, *test.at_most);
  return {text, test.settings, test.timeout};
}

Placeholders placeholders_for(const HostGroup& nodes) {
  return {{"nodes", base::join(nodes, ",")}, {"count", std::to_string(nodes.size())}};
}

base::ProcessResult run_node_test(const NodeTest& test, TestRun& run, const Cancelled& cancelled) {
  if (const std::string work = test.allow_busy ? "" : other_work(test.command, run.nodes, cancelled);
      !work.empty())
    throw base::Error("", work,
                      "Wait for it to end, or run this inside an allocation of the nodes, or use srun.");
  base::ProcessResult process =
      run_in_shell(fill_command(test.command, placeholders_for(run.nodes)), test.timeout, cancelled);
  const bool was_queued = cancel_submitted_jobs(test, process);
  if (cancelled && cancelled()) {
    throw base::Error("", "the search was interrupted",
                      "Give the same command again to go on from its ledger.");
  }
  if (const std::string failure =
          was_queued ? "was still in the queue at the timeout" : launch_failure(process);
      !failure.empty()) {
    throw base::Error(
        "", fmt::format("the test could not start on {}: it {}", base::format_hostlist(run.nodes), failure),
        "This run was not recorded. Correct the command or free the nodes, and give it again to go on.");
  }
  require_rdma(test, run, process);
  const std::string output = process.out + "\n" + process.err;
  run.duration = process.duration;
  run.exit_status = process.status;
  run.measured =
      last_figure(output, test.measure.empty() ? R"(Avg bus bandwidth\s*:\s*(\S+))" : test.measure);
  const std::vector<extract::BandwidthRun> benchmarks = extract::job::parse_nccl_tests(output);
  if (const std::string missed = missed_nodes(test, run.nodes, benchmarks, run.measured); !missed.empty()) {
    throw base::Error(
        "", fmt::format("the test did not span its nodes, {}: {}", base::format_hostlist(run.nodes), missed),
        "This run was not recorded. Build nccl-tests with MPI=1, and give srun --mpi=pmix, "
        "for a preset through --launcher-args.");
  }
  const auto is_wrong = [](const extract::BandwidthRun& benchmark) { return wrong_values(benchmark) > 0; };
  // A wrapper may pass on only the closing lines, which are no whole run.
  if (std::any_of(benchmarks.begin(), benchmarks.end(), is_wrong) ||
      last_figure(output, R"(Out of bounds values\s*:\s*([1-9]\d*))")) {
    run.reason = "computed wrong values";
  } else {
    run.reason = process.ok() ? missed_bound(test, run.measured) : describe_failure(process);
  }
  run.failed = !run.reason.empty();
  return process;
}

}  // namespace gpuforensics::fleet
