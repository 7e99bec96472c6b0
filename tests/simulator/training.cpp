#include <fmt/core.h>

#include <algorithm>

#include "simulator/story.hpp"

namespace gpuforensics::simulator {
namespace {

std::string communicator(const Run& run, int rank, int member, int size) {
  return fmt::format("comm {:#x} rank {} nranks {} cudaDev {} nvmlDev {} busId {}000",
                     0x55d000000000 + run.pick("comm", run.pid(rank) + size, 1 << 24) * 16, member, size,
                     run.local_rank(rank), run.local_rank(rank), run.pci(rank).substr(5, 2));
}

std::string init_lines(const Run& run, int rank, int member, int size, std::int64_t group) {
  const std::string line =
      fmt::format("{}NCCL INFO ncclCommInitRank {} commId {:#018x} - Init ", run.nccl_prefix(rank),
                  communicator(run, rank, member, size), draw(run.scenario.seed + run.attempt, "id", group));
  return line + "START\n" + line + "COMPLETE";
}

/// A job that is to complete has no more steps than it logs.
std::int64_t total_steps(const Run& run) {
  const bool completes = run.slurm_state == "COMPLETED";
  return completes ? run.scenario.steps : std::max<std::int64_t>(50'000, 2 * run.scenario.steps);
}

void log_step(Run& run, Duration took) {
  const double loss = 2.0 + 900.0 / static_cast<double>(run.step + 400) +
                      static_cast<double>(run.pick("loss", run.step, 100)) / 2000;
  const int last = run.scenario.ranks - 1;
  if (!run.scenario.chatty) {
    run.print(
        last,
        fmt::format(
            " [{}] iteration {:8}/{:8} | consumed samples: {:12} | elapsed time per iteration (ms): {:.1f} | "
            "learning rate: 3.000000E-04 | global batch size:   512 | lm loss: {:.6E} | loss scale: 1.0 | "
            "grad norm: 0.412 | number of skipped iterations:   0 | number of nan iterations:   0 |",
            run.clock(run.node_of(last), run.now, "%Y-%m-%d %H:%M:%S"), run.step, total_steps(run),
            run.step * 512, base::to_seconds(took) * 1000, loss));
    return;
  }
  std::string stamp;
  for (int rank = 0; rank <= last; ++rank) {
    if (run.local_rank(rank) == 0) stamp = run.clock(run.node_of(rank), run.now, "%Y-%m-%d %H:%M:%S,%f");
    const std::int64_t tokens = 16'384 - run.pick("tokens", run.step * 1'000'003 + rank, 2000);
    run.print(
        rank,
        fmt::format(
            "{0} INFO [rank {1}] batch ready: {2} tokens, {3} padding tokens, longest sequence {4} tokens\n"
            "{0} INFO [rank {1}] step {5}/{6} loss={7:.4f} step_time={8:.2f}s tokens={9} tokens/s={10:.0f}",
            stamp, rank, tokens, 16'384 - tokens, 4096 - tokens % 300, run.step, total_steps(run),
            loss + static_cast<double>(tokens % 97) / 1000, base::to_seconds(took), run.step * 16'384,
            static_cast<double>(tokens) / base::to_seconds(took)));
  }
}

/// Lines that look alarming, from a job that goes on regardless.
void add_log_noise(Run& run) {
  const int rank = static_cast<int>(run.pick("noisy rank", run.step, run.scenario.ranks));
  const std::string lines[] = {
      "checkpoint.py:295: FutureWarning: `torch.cpu.amp.autocast(args...)` is deprecated.",
      fmt::format("[{}] [INFO] [loss_scaler.py:190:update_scale] [deepspeed] OVERFLOW! Rank 0 Skipping step. "
                  "Attempted loss scale: 65536, reducing to 32768",
                  run.clock(run.node_of(rank), run.now, "%Y-%m-%d %H:%M:%S,%f")),
      fmt::format(
          "\n{}transport/net_ib.cc:115 NCCL WARN NET/IB : {}:1 Got async event : client reregistration",
          run.nccl_prefix(rank), run.nic(rank)),
      run.torch_prefix(rank, run.now, 'W', "socket.cpp:207") +
          "[c10d] The hostname of the client socket cannot be retrieved. err=-3",
      "1 pytorch allocator cache flushes since last step. this happens when there is high memory pressure",
      run.nccl_prefix(rank) +
          "NCCL INFO NET/Plugin : dlerror=libnccl-net.so: cannot open shared object file: No such file or "
          "directory No plugin found (libnccl-net.so), using internal implementation",
      "validation: 0 errors, 0 failed samples, timeout=600",
  };
  run.print(rank, lines[run.pick("noise", run.step, std::size(lines))]);
}

}  // namespace

void form_job(Run& run) {
  const Scenario& scenario = run.scenario;
  for (int rank = 0; rank < scenario.ranks; ++rank) {
    const int node = run.node_of(rank);
    std::string lines = fmt::format("{} INFO [rank {}] host={} pid={} local_rank={} world_size={}\n",
                                    run.clock(node, run.now, "%Y-%m-%d %H:%M:%S,%f"), rank, run.host(node),
                                    run.pid(rank), run.local_rank(rank), scenario.ranks);
    if (rank == 0) lines += "NCCL version 2.22.3+cuda12.4\n";
    lines += fmt::format(
        "{}NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/IB [2]mlx5_2:1/IB [3]mlx5_3:1/IB [RO]; OOB "
        "eth0:{}<0>\n",
        run.nccl_prefix(rank), run.address(node));
    lines += init_lines(run, rank, rank, scenario.ranks, -1);
    if (const int size = scenario.group_size; size > 0)
      lines += "\n" + init_lines(run, rank, rank % size, size, rank / size);
    run.print(rank, lines);
  }
}

void trace_collective(Run& run, int rank) {
  if (!run.scenario.traces) return;
  const std::int64_t buffer =
      0x7f1000000000 + run.pick("buffer", run.step % 16 * 1'000'003 + rank, 1 << 20) * 512;
  run.print(rank,
            fmt::format("{0}NCCL INFO AllReduce: opCount {1:x} sendbuff {2:#x} recvbuff {2:#x} count 1048576 "
                        "datatype 9 op 0 root 0 "
                        "comm {3:#x} [nranks={4}] stream 0x55e1c0a0",
                        run.nccl_prefix(rank), run.step, buffer,
                        0x55d000000000 + run.pick("comm", run.pid(rank) + run.scenario.ranks, 1 << 24) * 16,
                        run.scenario.ranks));
}

void train(Run& run, std::int64_t count, Duration each) {
  for (std::int64_t i = 0; i < count; ++i) {
    for (int rank = 0; run.scenario.traces && rank < run.scenario.ranks; ++rank) trace_collective(run, rank);
    if (run.scenario.noise && run.step < 24 && run.step + 2 < run.scenario.steps) add_log_noise(run);
    if (run.scenario.clutter) print_clutter(run);
    ++run.step;
    run.now += each;
    log_step(run, each + milliseconds(run.pick("jitter", run.step, 40) - 20));
  }
}

void complete(Run& run) {
  run.end = run.now + seconds(6);
  for (int rank = 0; rank < run.scenario.ranks; ++rank) {
    run.print(rank, fmt::format("{}NCCL INFO {} - Destroy COMPLETE", run.nccl_prefix(rank),
                                communicator(run, rank, rank, run.scenario.ranks)));
  }
}

}  // namespace gpuforensics::simulator
