#include <fmt/core.h>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "simulator/story.hpp"

namespace gpuforensics::simulator {
namespace {

constexpr hours uptime{24 * 9};
constexpr int used_ports = 4;

std::string smi_bus_id(const Run& run, int rank) {
  std::string id = "0000" + run.pci(rank) + ".0";
  for (char& c : id) c = base::is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return id;
}

std::string gpu_row(const Run& run, int rank, NodeState node_state) {
  const NodeState state = rank == run.culprit ? node_state : NodeState::healthy;
  if (state == NodeState::gpu_gone) {
    return fmt::format("Unable to determine the device handle for GPU{}: Unknown Error\n",
                       smi_bus_id(run, rank).substr(4));
  }
  const bool is_busy = run.slurm_state == "RUNNING";
  const bool is_slow = state == NodeState::hot || state == NodeState::power_brake;
  const std::int64_t temperature =
      state == NodeState::hot ? 91 : (is_busy ? 60 : 31) + run.pick("heat", rank, 9);
  const int usual_reasons = is_busy ? (run.scenario.noise && rank % 3 == 0 ? 0x4 : 0) : 0x1;
  const int reasons = state == NodeState::hot ? 0x68 : state == NodeState::power_brake ? 0x88 : usual_reasons;
  return fmt::format(
      "{}, {}, NVIDIA H100 80GB HBM3, {}, {}, {}, {}, {} %, {} MHz, 1980 MHz, {:#018x}, {}, {}, {}\n",
      run.clock(run.node_of(rank), run.end + (is_busy ? seconds(0) : seconds(90)), "%Y/%m/%d %H:%M:%S.%f"),
      run.local_rank(rank), run.uuid(rank), smi_bus_id(run, rank), driver_version, temperature,
      is_busy ? 100 : 0,
      is_slow   ? 1110
      : is_busy ? 1980
                : 345,
      reasons, state == NodeState::remap_pending ? 1 : 0, state == NodeState::remap_pending ? "Yes" : "No",
      node_state == NodeState::no_fabric ? "In Progress" : "Completed");
}

std::string gpu_query(const Run& run, int node, NodeState state) {
  if (state == NodeState::driver_mismatch)
    return "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 550.127\n";
  std::string text =
      "timestamp, index, name, uuid, pci.bus_id, driver_version, temperature.gpu, utilization.gpu [%], "
      "clocks.current.sm [MHz], "
      "clocks.max.sm [MHz], clocks_event_reasons.active, ecc.errors.uncorrected.volatile.total, "
      "remapped_rows.pending, fabric.state\n";
  for (const int rank : run.ranks_on(node)) text += gpu_row(run, rank, state);
  return text;
}

/// With noise, each node has a spare port that was never cabled.
std::string port_status(const Run& run, NodeState state) {
  std::string text;
  for (int port = 0; port < used_ports + (run.scenario.noise ? 1 : 0); ++port) {
    const bool is_down =
        port == used_ports || (state == NodeState::port_down && port == run.local_rank(run.culprit) / 2);
    text += fmt::format(
        "CA 'mlx5_{}'\n\tCA type: MT4129\n\tNumber of ports: 1\n\tFirmware version: 28.39.1002\n\tPort "
        "1:\n\t\tState: {}\n"
        "\t\tPhysical state: {}\n\t\tRate: {}\n\t\tLink layer: InfiniBand\n",
        port, is_down ? "Down" : "Active", is_down ? "Polling" : "LinkUp", is_down ? 10 : 400);
  }
  return text;
}

std::string port_counters(const Run& run, NodeState state) {
  std::string text;
  for (int port = 0; port < used_ports; ++port) {
    const bool flapped = state == NodeState::port_flapped && port == run.local_rank(run.culprit) / 2;
    text += fmt::format(
        "/sys/class/infiniband/mlx5_{0}/ports/1/counters/link_downed:{1}\n/sys/class/infiniband/mlx5_{0}/"
        "ports/1/counters/symbol_error:{2}\n",
        port, flapped ? 3 : 0, flapped ? 412 : 0);
  }
  return text;
}

}  // namespace

void write_boot(Run& run) {
  for (int node = 0; node < run.nodes(); ++node) {
    const Time boot = run.start - uptime + minutes(run.pick("boot", node, 600));
    run.journal(node, boot,
                "Linux version 5.15.0-119-generic (buildd@lcy02-amd64-075) #129-Ubuntu SMP Fri Aug 2 "
                "19:25:20 UTC 2024");
    run.journal(
        node, boot + seconds(21),
        fmt::format("NVRM: loading NVIDIA UNIX x86_64 Kernel Module  {}  Fri May 31 09:35:42 UTC 2024",
                    driver_version));
  }
}

void add_node_noise(Run& run) {
  for (int node = 0; node < run.nodes(); ++node) {
    const std::string pci = run.pci(run.ranks_on(node).back());
    const Time long_ago = run.start - hours(30 + run.pick("stale", node, 100));
    const Time during = run.start + seconds(run.pick("during", node, 30));
    const std::int64_t kinds = run.pick("node noise", node, 32);
    if ((kinds & 1) != 0) {
      run.journal(node, long_ago,
                  fmt::format("NVRM: Xid (PCI:{0}): 13, pid=911, name=a.out, Graphics SM Warp Exception on "
                              "(GPC 0, TPC 1, SM 0): Out Of Range Address\n"
                              "NVRM: Xid (PCI:{0}): 43, pid=911, name=a.out, Ch 00000008",
                              pci));
    }
    if ((kinds & 2) != 0) {
      run.journal(node, long_ago,
                  "Memory cgroup out of memory: Killed process 1207 (tokenize) total-vm:9000000kB, "
                  "anon-rss:8000000kB, file-rss:0kB, shmem-rss:0kB, UID:1002");
    }
    if ((kinds & 4) != 0)
      run.journal(
          node, during,
          fmt::format("nvidia {}.0: PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)",
                      pci));
    if ((kinds & 8) != 0)
      run.journal(node, during,
                  "EDAC MC1: 1 CE memory read error on DIMM_B2 (channel:1 slot:0 page:0x1a2b3 offset:0x40 "
                  "grain:32 syndrome:0x0)");
    if ((kinds & 16) != 0)
      run.journal(node, run.start - uptime + minutes(601), "mlx5_core 0000:e1:00.1 ens9f1np1: Link down");
  }
}

void write_probes(Run& run) {
  for (int node = 0; node < run.nodes(); ++node) {
    const NodeState state = node == run.culprit_node() ? run.culprit_state : NodeState::healthy;
    if (state == NodeState::lost) continue;
    const std::string folder = "nodes/" + run.host(node) + "/";
    run.output.append(folder + "nvidia-smi.csv", gpu_query(run, node, state));
    run.output.append(folder + "ibstat.txt", port_status(run, state));
    if (run.culprit_state == NodeState::port_flapped)
      run.output.append(folder + "ib-counters.txt", port_counters(run, state));
  }
}

void write_accounting(const Run& run) {
  std::vector<std::string> hosts;
  hosts.reserve(run.nodes());
  for (int node = 0; node < run.nodes(); ++node) hosts.push_back(run.host(node));
  if (run.attempt == 0)
    run.output.append("sacct.txt", "JobID|JobName|State|ExitCode|Start|End|NNodes|NodeList|AllocTRES\n");
  const std::string format = "%Y-%m-%dT%H:%M:%S";
  run.output.append(
      "sacct.txt",
      fmt::format("{0}|pretrain|{1}|{2}:0|{3}|{4}|{5}|{6}|gres/gpu={7},node={5}\n", job_id, run.slurm_state,
                  run.slurm_state == "FAILED" ? 1 : 0, run.clock(-1, run.start, format),
                  run.slurm_state == "RUNNING" ? "Unknown" : run.clock(-1, run.end, format), run.nodes(),
                  base::format_hostlist(hosts), run.scenario.ranks));
}

}  // namespace gpuforensics::simulator
