#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "simulator/story.hpp"

namespace gpuforensics::simulator {
namespace {

std::string agent_prefix(const Run& run, int rank, char level, Time time, int line) {
  return fmt::format("{}{}000 {} torch/distributed/elastic/multiprocessing/api.py:{}] ", level,
                     run.clock(run.node_of(rank), time, "%m%d %H:%M:%S.%f"),
                     run.pid(rank) - run.local_rank(rank) - 60, line);
}

std::string exit_summary(const Run& run, int rank, int exit_code, Time time) {
  const std::map<int, std::string_view> signals = {
      {6, "SIGABRT"}, {7, "SIGBUS"}, {9, "SIGKILL"}, {11, "SIGSEGV"}};
  const std::string detail =
      exit_code > 0 ? "To enable traceback see: https://pytorch.org/docs/stable/elastic/errors.html"
                    : fmt::format("Signal {} ({}) received by PID {}", -exit_code, signals.at(-exit_code),
                                  run.pid(rank));
  return fmt::format(R"(Traceback (most recent call last):
  File "/opt/venv/bin/torchrun", line 8, in <module>
    sys.exit(main())
torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
============================================================
train.py FAILED
------------------------------------------------------------
Failures:
  <NO_OTHER_FAILURES>
------------------------------------------------------------
Root Cause (first observed failure):
[0]:
  time      : {}
  host      : {}
  rank      : {} (local_rank: {})
  exitcode  : {} (pid: {})
  error_file: <N/A>
  traceback : {}
============================================================)",
                     run.clock(run.node_of(rank), time, "%Y-%m-%d_%H:%M:%S"), run.host(run.node_of(rank)),
                     rank, run.local_rank(rank), exit_code, run.pid(rank), detail);
}

std::string group_tag(const Run& run, int rank, bool in_sub_group) {
  if (!in_sub_group) return fmt::format("[PG ID 0 PG GUID 0(default_pg) Rank {}]", rank);
  const int size = run.scenario.group_size;
  return fmt::format("[PG ID 1 PG GUID {}(tp) Rank {}]", 1 + rank / size, rank % size);
}

}  // namespace

std::string traceback(int rank, std::string_view call, std::string_view error) {
  const std::string text = fmt::format(R"(Traceback (most recent call last):
  File "/workspace/train.py", line 212, in <module>
    main()
  File "/workspace/train.py", line 168, in main
    {}
{})",
                                       call, error);
  const std::string prefix = fmt::format("[rank{}]: ", rank);
  return prefix + base::replace_all(text, "\n", "\n" + prefix);
}

std::string cuda_error(std::string_view text) {
  return fmt::format(R"(RuntimeError: CUDA error: {}
CUDA kernel errors might be asynchronously reported at some other API call, so the stacktrace below might be incorrect.
For debugging consider passing CUDA_LAUNCH_BLOCKING=1
Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.)",
                     text);
}

void launcher_fails(Run& run, int rank, int exit_code, Time time) {
  const int node = run.node_of(rank);
  for (const int other : run.ranks_on(node)) {
    if (other == rank) continue;
    run.launcher_says(node, time,
                      fmt::format("{}Sending process {} closing signal SIGTERM",
                                  agent_prefix(run, rank, 'W', time, 897), run.pid(other)));
  }
  const Time closed = time + milliseconds(1400);
  run.launcher_says(
      node, closed,
      fmt::format("{}failed (exitcode: {}) local_rank: {} (pid: {}) of binary: /opt/venv/bin/python\n{}",
                  agent_prefix(run, rank, 'E', closed, 869), exit_code, run.local_rank(rank), run.pid(rank),
                  exit_summary(run, rank, exit_code, time)));
  run.slurm_says(closed + seconds(1),
                 fmt::format("srun: error: {}: task {}: Exited with exit code 1", run.host(node), node));
  run.end = std::max(run.end, closed + seconds(2));
}

Time timeout_of(const Run& run, int rank) {
  return run.now + watchdog_timeout + milliseconds(run.pick("late", rank, 90));
}

void rank_times_out(Run& run, int rank, Time time, std::string_view operation) {
  const bool in_sub_group = run.shares_group_with_culprit(rank);
  const std::int64_t sequence = run.next_sequence();
  run.rank_says(rank, time,
                fmt::format("{0}[Rank {1}] Watchdog caught collective operation timeout: "
                            "WorkNCCL(SeqNum={2}, OpType={3}, NumelIn=1048576, "
                            "NumelOut=1048576, Timeout(ms)={4}) ran for {5} milliseconds before timing out.\n"
                            "{6}{7} Exception (either an error or timeout) detected by watchdog at work: "
                            "{2}, last enqueued NCCL work: {2}, "
                            "last completed NCCL work: {8}.",
                            run.torch_prefix(rank, time, 'E', "ProcessGroupNCCL.cpp:616"),
                            in_sub_group ? rank % run.scenario.group_size : rank, sequence, operation,
                            watchdog_timeout.count(), watchdog_timeout.count() + run.pick("late", rank, 90),
                            run.torch_prefix(rank, time, 'E', "ProcessGroupNCCL.cpp:1785"),
                            group_tag(run, rank, in_sub_group), sequence - 1));
}

void others_time_out(Run& run, Time (*when)(const Run&, int)) {
  for (int rank = 0; rank < run.scenario.ranks; ++rank) {
    if (rank == run.culprit) continue;
    if (!run.shares_group_with_culprit(rank)) trace_collective(run, rank);
    rank_times_out(run, rank, when(run, rank));
  }
  for (int node = 0; node < run.nodes(); ++node) {
    std::vector<int> ranks = run.ranks_on(node);
    std::erase(ranks, run.culprit);
    if (!ranks.empty()) launcher_fails(run, ranks.front(), -6, when(run, ranks.back()) + seconds(4));
  }
}

void nccl_fails(Run& run, int rank, Time time, std::string_view source, const std::string& last_error) {
  run.rank_says(rank, time,
                fmt::format("\n{}{} NCCL WARN {}\n{}{} Process group watchdog thread terminated with "
                            "exception: NCCL error: remote process "
                            "exited or there was a network error, NCCL version 2.22.3\nncclRemoteError: A "
                            "call failed possibly due to a "
                            "network error or a remote process exiting prematurely.\nLast error:\n{}",
                            run.nccl_prefix(rank), source, last_error,
                            run.torch_prefix(rank, time, 'E', "ProcessGroupNCCL.cpp:1595"),
                            group_tag(run, rank, false), last_error));
  launcher_fails(run, rank, -6, time + seconds(3));
}

std::string retries_exceeded(const Run& run, int rank, int peer_node) {
  return fmt::format(
      "NET/IB: Got completion from peer {}<{}> with status=12 opcode=0 len=0 vendor err 129 (Recv) hca {}",
      run.address(peer_node), 40'000 + run.pick("port", rank, 9000), run.nic(rank));
}

void other_nodes_fail(Run& run) {
  std::int64_t way = run.pick("reaction", 0, 3);
  for (int node = 0; node < run.nodes(); ++node) {
    if (node == run.culprit_node()) continue;
    const std::vector<int> ranks = run.ranks_on(node);
    const int rail = ranks[run.local_rank(run.culprit) % ranks.size()];
    ++way;
    if (way % 3 == 0) {
      nccl_fails(run, rail, run.now + seconds(14), "transport/net_ib.cc:1698",
                 retries_exceeded(run, rail, run.culprit_node()));
    } else if (way % 3 == 1 && run.culprit_state != NodeState::lost) {
      nccl_fails(run, rail, run.now + seconds(6), "misc/socket.cc:50",
                 fmt::format("socketProgress: Connection closed by remote peer {}<{}>",
                             run.host(run.culprit_node()), 40'000 + run.pick("port", rail, 9000)));
    } else {
      for (const int rank : ranks) rank_times_out(run, rank, timeout_of(run, rank));
      launcher_fails(run, ranks.front(), -6, timeout_of(run, ranks.front()) + seconds(4));
    }
  }
}

void culprit_dies(Run& run, std::string lines, int exit_code) {
  if (!lines.empty()) run.rank_says(run.culprit, run.now + milliseconds(300), std::move(lines));
  launcher_fails(run, run.culprit, exit_code, run.now + seconds(3));
  other_nodes_fail(run);
}

}  // namespace gpuforensics::simulator
