#include <fmt/core.h>

#include "simulator/story.hpp"

// Faults of the job's own, and the scheduler's acts.
namespace gpuforensics::simulator {
namespace {

void raises(Run& run, std::string_view call, std::string_view error) {
  culprit_dies(run, traceback(run.culprit, call, error));
}

void raise_exception(Run& run) { raises(run, "labels = batch[\"labels\"]", "KeyError: 'labels'"); }

void exhaust_gpu_memory(Run& run) {
  raises(run, "loss.backward()",
         fmt::format("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU {} has a "
                     "total capacity of 79.11 GiB of "
                     "which 1.21 GiB is free.",
                     run.local_rank(run.culprit)));
}

void exhaust_host_memory(Run& run) {
  run.journal(run.culprit_node(), run.now,
              fmt::format("python invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0\n"
                          "Memory cgroup out of memory: Killed process {} (python) total-vm:912044812kB, "
                          "anon-rss:804113920kB, file-rss:0kB, "
                          "shmem-rss:0kB, UID:1000 pgtables:1600000kB oom_score_adj:0",
                          run.pid(run.culprit)));
  culprit_dies(run, "", -9);
  run.slurm_state = "OUT_OF_MEMORY";
  run.slurm_says(run.now + seconds(6),
                 fmt::format("slurmstepd-{}: error: Detected 1 oom_kill event in StepId={}.0. Some of the "
                             "step tasks have been OOM Killed.",
                             run.host(run.culprit_node()), job_id));
}

void access_illegally(Run& run) {
  run.journal(run.culprit_node(), run.now,
              fmt::format("NVRM: Xid (PCI:{}): 31, pid={}, name=python, Ch 00000008, intr 00000000. MMU "
                          "Fault: ENGINE GRAPHICS GPCCLIENT_T1_0 "
                          "faulted @ 0x7f10_2c000000. Fault is of type FAULT_PDE ACCESS_TYPE_VIRT_READ",
                          run.pci(run.culprit), run.pid(run.culprit)));
  raises(run, "loss = model(batch).item()", cuda_error("an illegal memory access was encountered"));
}

void break_loader(Run& run) {
  raises(run, "batch = next(batches)", R"(OSError: Caught OSError in DataLoader worker process 2.
Original Traceback (most recent call last):
  File "/workspace/data.py", line 54, in __getitem__
    return decode(self.records[index])
OSError: image file is truncated (12 bytes not processed))");
}

void exhaust_shared_memory(Run& run) {
  run.rank_says(run.culprit, run.now,
                "ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient "
                "shared memory (shm).");
  raises(run, "batch = next(batches)",
         fmt::format("RuntimeError: DataLoader worker (pid {}) is killed by signal: Bus error. It is "
                     "possible that dataloader's workers are "
                     "out of shared memory. Please try to raise your shared memory limit.",
                     run.pid(run.culprit) + 400));
}

void diverge(Run& run) {
  raises(run, "loss = loss_func(output)",
         fmt::format(
             "AssertionError: Rank {}: found NaN in local forward loss calculation. Device: {}, node: {}",
             run.culprit, run.local_rank(run.culprit), run.host(run.culprit_node())));
}

void segfault(Run& run) {
  culprit_dies(run,
               "Fatal Python error: Segmentation fault\n\nCurrent thread 0x00007f3a1c2b6740 (most recent "
               "call first):\n"
               "  File \"/workspace/fused_ops.py\", line 31 in forward",
               -11);
}

void stall(Run& run) {
  others_time_out(run, timeout_of);
  write_dumps(run, CulpritDump::behind);
}

void vanish(Run& run) {
  others_time_out(run, timeout_of);
  write_dumps(run, CulpritDump::none);
}

void call_other_collective(Run& run) {
  others_time_out(run, timeout_of);
  rank_times_out(run, run.culprit, timeout_of(run, run.culprit), "BROADCAST");
  write_dumps(run, CulpritDump::other_operation);
}

/// The GPU hangs, and reports it three seconds before the watchdogs fire. Nothing says why.
void fail_launch(Run& run) {
  const Time time = run.now + watchdog_timeout - seconds(3);
  run.rank_says(
      run.culprit, time,
      fmt::format(
          "{}[PG ID 0 PG GUID 0(default_pg) Rank {}] Process group watchdog thread terminated with "
          "exception: {}",
          run.torch_prefix(run.culprit, time, 'E', "ProcessGroupNCCL.cpp:1595"), run.culprit,
          cuda_error("unspecified launch failure").substr(std::string_view("RuntimeError: ").size())));
  others_time_out(run, [](const Run& job, int rank) {
    return timeout_of(job, rank) + seconds(rank > job.culprit ? 1 : 0);
  });
}

void end_by_scheduler(Run& run, std::string_view state, std::string_view cause) {
  const Time time = run.now + seconds(1);
  run.slurm_state = state;
  run.end = time + seconds(3);
  for (const std::string& what : {fmt::format("JOB {}", job_id), fmt::format("STEP {}.0", job_id)}) {
    run.slurm_says(time, fmt::format("slurmstepd: error: *** {} ON {} CANCELLED AT {}{} ***", what,
                                     run.host(0), run.clock(0, time, "%Y-%m-%dT%H:%M:%S"), cause));
  }
  run.slurm_says(time, "srun: Job step aborted: Waiting up to 32 seconds for job step to finish.");
  for (int node = 0; node < run.nodes(); ++node) {
    run.launcher_says(
        node, time,
        fmt::format(
            "W{}000 3940 torch/distributed/elastic/agent/server/api.py:704] Received Signals.SIGTERM death "
            "signal, shutting down workers",
            run.clock(node, time, "%m%d %H:%M:%S.%f")));
  }
}

}  // namespace

std::span<const Fault> job_faults() {
  using enum Fault::Names;
  static constexpr Fault faults[] = {
      {"none", "none", "", nothing, complete},
      {"exception", "job", "exception", rank, raise_exception},
      {"cuda_oom", "job", "cuda_oom", rank, exhaust_gpu_memory},
      {"host_oom", "job", "host_oom", host, exhaust_host_memory},
      {"cuda_fault", "job", "cuda_fault", rank, access_illegally},
      {"dataloader", "job", "dataloader", rank, break_loader},
      {"shm", "job", "shm", rank, exhaust_shared_memory},
      {"numerics", "job", "numerics", rank, diverge},
      {"crash", "job", "crash", rank, segfault},
      {"rank_stalled", "job", "rank_stalled", rank, stall},
      {"rank_vanished", "job", "rank_stalled", rank, vanish},
      {"collective_mismatch", "job", "collective_mismatch", rank, call_other_collective},
      {"launch_failure", "ambiguous", "", rank, fail_launch, Fault::Onset::after_hang},
      {"time_limit", "scheduler", "time_limit", nothing,
       [](Run& run) { end_by_scheduler(run, "TIMEOUT", " DUE TO TIME LIMIT"); }},
      {"preempted", "scheduler", "preempted", nothing,
       [](Run& run) { end_by_scheduler(run, "PREEMPTED", " DUE TO PREEMPTION"); }},
      {"cancelled", "scheduler", "cancelled", nothing,
       [](Run& run) { end_by_scheduler(run, "CANCELLED by 1001", ""); }},
  };
  return faults;
}

}  // namespace gpuforensics::simulator
