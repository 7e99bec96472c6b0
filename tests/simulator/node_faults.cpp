#include <fmt/core.h>

#include "simulator/story.hpp"

// Faults of a node's hardware, fabric, software or storage.
namespace gpuforensics::simulator {
namespace {

void kernel_says(Run& run, std::string_view lines, Duration later = {}) {
  run.journal(run.culprit_node(), run.now + later, lines);
}

void xid(Run& run, int rank, int code, std::string_view body, Duration later = {}) {
  run.journal(run.node_of(rank), run.now + later,
              fmt::format("NVRM: Xid (PCI:{}): {}, pid={}, name=python, {}", run.pci(rank), code,
                          run.pid(rank), body));
}

void first_xid(Run& run, int code, std::string_view body) {
  kernel_says(run, fmt::format("NVRM: GPU at PCI:{}: {}\nNVRM: GPU Board Serial Number: {}",
                               run.pci(run.culprit), run.uuid(run.culprit),
                               1'650'000'000'000 + run.pick("serial", run.culprit, 1'000'000'000)));
  xid(run, run.culprit, code, body);
}

/// The driver tears down the channels of every process on the node as it is killed.
void gpu_kills_culprit(Run& run, std::string_view error) {
  for (const int rank : run.ranks_on(run.culprit_node()))
    xid(run, rank, 45, "Ch 00000008", seconds(rank == run.culprit ? 0 : 3));
  culprit_dies(run, traceback(run.culprit, "loss = model(batch).item()", cuda_error(error)));
}

void fall_off_bus(Run& run) {
  first_xid(run, 79, "GPU has fallen off the bus.");
  kernel_says(run, fmt::format("NVRM: GPU {}.0: GPU has fallen off the bus.", run.pci(run.culprit)));
  run.culprit_state = NodeState::gpu_gone;
  gpu_kills_culprit(run, "unspecified launch failure");
}

void flip_two_bits(Run& run) {
  first_xid(run, 48,
            "An uncorrectable double bit error (DBE) has been detected on GPU in the framebuffer at physAddr "
            "0x4a1b2c3e0 partition 3, subpartition 0.");
  xid(run, run.culprit, 63,
      "Row Remapper: New row (0x00000004a1b2c3e0) marked for remapping, reset gpu to activate.");
  xid(run, run.culprit, 94, "Contained: SM (0x1). RST: No, D-RST: No");
  run.culprit_state = NodeState::remap_pending;
  gpu_kills_culprit(run, "uncorrectable ECC error encountered");
}

void hang_firmware(Run& run) {
  first_xid(run, 119,
            "Timeout after 6s of waiting for RPC response from GPU GSP! Expected function 76 "
            "(GSP_RM_CONTROL) (0x2080014b 0x5).");
  others_time_out(run, timeout_of);
}

void lose_signal(Run& run) {
  first_xid(run, 149,
            "NETIR_LINK_EVT  Fatal   XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000 0x00000000 0x00000000 "
            "0x00000000)");
  xid(run, run.culprit, 154, "GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)");
  run.rank_says(run.culprit, run.now,
                fmt::format("\n{}enqueue.cc:1402 NCCL WARN Cuda failure 'unspecified launch failure'",
                            run.nccl_prefix(run.culprit)));
  culprit_dies(run,
               traceback(run.culprit, "dist.all_reduce(gradients)",
                         "torch.distributed.DistBackendError: NCCL error in: "
                         "../torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp:2716, "
                         "unhandled cuda error (run with NCCL_DEBUG=INFO for details), NCCL version 2.22.3\n"
                         "ncclUnhandledCudaError: Call to CUDA function failed.\nLast error:\nCuda failure "
                         "'unspecified launch failure'"));
}

void fail_switch(Run& run) {
  kernel_says(run,
              "nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 20034, Fatal, Link 30 LTSSM Fault Up\n"
              "nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 20034, Severity 1 Engine instance 30 Sub-engine "
              "instance 00");
  gpu_kills_culprit(run, "unspecified launch failure");
}

void corrupt_host_memory(Run& run) {
  kernel_says(
      run,
      fmt::format("mce: [Hardware Error]: CPU 12: Machine Check Exception: 7 Bank 1: bd80000000100134\n"
                  "Memory failure: 0x1a2b3: Sending SIGBUS to python:{} due to hardware memory corruption",
                  run.pid(run.culprit)));
  culprit_dies(run, "", -7);
}

void lose_node(Run& run) {
  run.culprit_state = NodeState::lost;
  run.slurm_state = "NODE_FAIL";
  run.end = run.now + minutes(5);
  run.slurm_says(run.end, fmt::format("srun: error: Node failure on {}\nslurmstepd: error: *** JOB {} ON {} "
                                      "CANCELLED AT {} DUE TO NODE FAILURE, "
                                      "SEE SLURMCTLD LOG FOR DETAILS ***",
                                      run.host(run.culprit_node()), job_id, run.host(0),
                                      run.clock(-1, run.end, "%Y-%m-%dT%H:%M:%S")));
}

void port_event(Run& run, Duration later, std::string_view event) {
  run.rank_says(run.culprit, run.now + later,
                fmt::format("\n{}transport/net_ib.cc:115 NCCL WARN NET/IB : {}:1 Got async event : {}",
                            run.nccl_prefix(run.culprit), run.nic(run.culprit), event));
}

/// Both ends of each connection through the port give up, each naming the other.
void transfers_fail(Run& run, Duration later) {
  for (int node = 0; node < run.nodes(); ++node) {
    const std::vector<int> ranks = run.ranks_on(node);
    const int rail = ranks[run.local_rank(run.culprit) % ranks.size()];
    const int peer = node == run.culprit_node() ? (node + 1) % run.nodes() : run.culprit_node();
    nccl_fails(run, rail, run.now + later + milliseconds(run.pick("retry", node, 900)),
               "transport/net_ib.cc:1698", retries_exceeded(run, rail, peer));
  }
}

void drop_link(Run& run) {
  kernel_says(run, fmt::format("mlx5_core 0000:{:02x}:00.0: Port module event: module 0, Cable unplugged",
                               0x1a + 0x22 * (run.local_rank(run.culprit) / 2)));
  port_event(run, {}, "port error");
  run.culprit_state = NodeState::port_down;
  transfers_fail(run, seconds(9));
}

void flap_link(Run& run) {
  for (int flap = 0; flap < 3; ++flap) {
    port_event(run, seconds(7 * flap), "port error");
    port_event(run, seconds(7 * flap + (flap < 2 ? 5 : 10)), "port active");
  }
  run.culprit_state = NodeState::port_flapped;
  transfers_fail(run, seconds(25));
}

void lose_storage(Run& run) {
  kernel_says(run,
              "Lustre: fs1-OST0002-osc-ffff9d61: Connection to fs1-OST0002 (at 10.30.0.12@o2ib) was lost; in "
              "progress operations using this "
              "service will wait for recovery to complete\nLustreError: 167-0: fs1-OST0002-osc-ffff9d61: "
              "This client was evicted by "
              "fs1-OST0002; in progress operations using this service will fail.");
  culprit_dies(run, traceback(run.culprit, "torch.save(shard, path)",
                              "OSError: [Errno 5] Input/output error: '/lustre/fs1/run/shard.pt'"));
}

/// The culprit's node cannot use its GPUs, and the others wait for it at the rendezvous.
void fail_to_start(Run& run, std::string_view error) {
  const auto unranked = [](std::string_view call, std::string_view message) {
    return fmt::format(
        "Traceback (most recent call last):\n  File \"/workspace/train.py\", line 41, in <module>\n    "
        "{}\n{}",
        call, message);
  };
  for (int node = 0; node < run.nodes(); ++node) {
    const std::vector<int> ranks = run.ranks_on(node);
    const bool is_broken = node == run.culprit_node();
    const Time time = run.now + (is_broken ? seconds(0) : seconds(601));
    for (const int rank : ranks) {
      run.rank_says(rank, time,
                    is_broken
                        ? unranked("torch.cuda.set_device(local_rank)",
                                   fmt::format("RuntimeError: Unexpected error from cudaGetDeviceCount(). "
                                               "Did you run some cuda functions before calling "
                                               "NumCudaDevices() that might have already set an error? {}",
                                               error))
                        : unranked("dist.init_process_group(\"nccl\")",
                                   fmt::format("torch.distributed.DistStoreError: Timed out after 601 "
                                               "seconds waiting for clients. {}/{} clients joined.",
                                               run.scenario.ranks - run.ranks_on(run.culprit_node()).size(),
                                               run.scenario.ranks)));
    }
    launcher_fails(run, ranks.front(), 1, time + seconds(2));
  }
}

void upgrade_half(Run& run) {
  const Time upgraded = run.start - minutes(47);
  run.journal(run.culprit_node(), upgraded,
              fmt::format("fabric manager NVIDIA GPU driver interface version 550.127.05 don't match with "
                          "driver version {}. Please update with "
                          "matching NVIDIA driver package.",
                          driver_version),
              "nv-fabricmanager[2210]");
  run.journal(run.culprit_node(), upgraded,
              "nvidia-fabricmanager.service: Failed with result 'exit-code'.\nFailed to start NVIDIA fabric "
              "manager service.",
              "systemd[1]");
  run.culprit_state = NodeState::no_fabric;
  fail_to_start(run, "Error 802: system not yet initialized");
}

void upgrade_libraries(Run& run) {
  kernel_says(run, fmt::format("NVRM: API mismatch: the client has the version 550.127.05, but\nNVRM: this "
                               "kernel module has the version {}.  Please\n"
                               "NVRM: make sure that this kernel module and all NVIDIA driver\nNVRM: "
                               "components have the same version.",
                               driver_version));
  run.culprit_state = NodeState::driver_mismatch;
  fail_to_start(run, "Error 803: system has unsupported display driver / cuda driver combination");
}

void keep_running(Run& run, NodeState state) {
  run.culprit_state = state;
  run.slurm_state = "RUNNING";
  run.end = run.now;
}

}  // namespace

std::span<const Fault> node_faults() {
  using enum Fault::Names;
  using enum Fault::Onset;
  static constexpr Fault faults[] = {
      {"gpu_off_bus", "hardware", "gpu_off_bus", gpu, fall_off_bus},
      {"gpu_memory", "hardware", "gpu_memory", gpu, flip_two_bits},
      {"gpu_firmware", "hardware", "gpu_firmware", gpu, hang_firmware},
      {"gpu_thermal", "hardware", "gpu_thermal", gpu, [](Run& run) { keep_running(run, NodeState::hot); },
       slow},
      {"gpu_power", "hardware", "gpu_power", gpu, [](Run& run) { keep_running(run, NodeState::power_brake); },
       slow},
      {"host_hardware", "hardware", "host_hardware", host, corrupt_host_memory},
      {"node_lost", "hardware", "node_lost", host, lose_node},
      {"nvlink_signal_integrity", "fabric", "nvlink_signal_integrity", gpu, lose_signal},
      {"nvswitch", "fabric", "nvswitch", host, fail_switch},
      {"link_down", "fabric", "link_down", host, drop_link},
      {"link_flap", "fabric", "link_flap", host, flap_link},
      {"storage", "infrastructure", "storage", host, lose_storage},
      {"fabric_manager", "software", "fabric_manager", host, upgrade_half, at_start},
      {"driver_mismatch", "software", "driver_mismatch", host, upgrade_libraries, at_start},
  };
  return faults;
}

}  // namespace gpuforensics::simulator
