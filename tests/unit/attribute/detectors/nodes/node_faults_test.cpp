#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

using NodeFiles = std::map<std::string, std::string>;

struct BlameCase {
  std::string what;
  NodeFiles files;
  /// The cause, then whichever of host, GPU address and NIC are blamed. "none" if nothing is.
  std::string blamed;
};

void check_blame(const std::vector<BlameCase>& cases) {
  for (const BlameCase& example : cases) {
    const attribute::Verdict verdict = attribute::analyse_texts(example.files).verdict;
    const extract::Place& place = verdict.root_cause.place;
    const std::string parts =
        fmt::format("{} {} {} {}", verdict.sub_domain.empty() ? verdict.domain : verdict.sub_domain,
                    place.host, place.pci ? place.pci->text() : "", place.nic);
    std::string blamed;
    for (const std::string_view word : base::words(parts))
      blamed.append(blamed.empty() ? "" : " ").append(word);
    INFO(example.what, ": ", verdict.summary);
    CHECK(blamed == example.blamed);
  }
}

/// `nvidia-smi -q` of four GPUs, on buses 10 to 13. Each has the `usual` lines, but the third has the `odd`
/// ones.
NodeFiles query_with(const std::string& odd, const std::string& usual = "GPU Current Temp : 40 C\n") {
  std::string text = "Attached GPUs : 4\n";
  for (int gpu = 0; gpu < 4; ++gpu)
    text += fmt::format("GPU 00000000:1{}:00.0\n{}", gpu, gpu == 2 ? odd : usual);
  return {{"q.txt", text}};
}

std::string loaded(int percent, int clock, int temperature, const std::string& more = {}) {
  return fmt::format("Utilization\nGpu : {} %\nClocks\nSM : {} MHz\nGPU Current Temp : {} C\n{}", percent,
                     clock, temperature, more);
}

std::string width(int lanes) { return fmt::format("Link Width\nMax : 16x\nCurrent : {}x\n", lanes); }

/// `ibstat` with a port for each rate. One of 0 is down.
std::string ports_at(const std::vector<int>& rates) {
  std::string text;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    text += fmt::format("CA 'mlx5_{}'\n\tPort 1:\n\t\tState: {}\n\t\tRate: {}\n", i,
                        rates[i] > 0 ? "Active" : "Down", rates[i]);
  }
  return text;
}

/// The same file on gpu01 to gpu03, but for the last.
NodeFiles three_nodes(const std::string& usual, const std::string& odd) {
  return {{"gpu01/out.txt", usual}, {"gpu02/out.txt", usual}, {"gpu03/out.txt", odd}};
}

std::string counter_at(const std::string& time, const std::string& counter, int value) {
  return fmt::format("2026-03-04T{}:00Z\n/sys/class/infiniband/mlx5_2/ports/1/counters/{}:{}\n", time,
                     counter, value);
}

std::string gpu_list(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("GPU {}: NVIDIA H200 (UUID: GPU-{})\n", i, i);
  return text;
}

/// `nvidia-smi topo -m` of GPUs that all have NVLinks to each other, but for one.
std::string topology_without(int gpus, int unlinked) {
  std::string header;
  std::string rows;
  for (int row = 0; row < gpus; ++row) {
    header += fmt::format("\tGPU{}", row);
    rows += fmt::format("GPU{}", row);
    for (int peer = 0; peer < gpus; ++peer)
      rows += peer == row ? "\t X " : peer == unlinked || row == unlinked ? "\tSYS" : "\tNV18";
    rows += "\t0-55\t0\n";
  }
  return header + "\tCPU Affinity\tNUMA Affinity\n" + rows;
}

std::string links_of(const std::string& model, const std::vector<std::string>& second_links) {
  std::string text;
  for (std::size_t i = 0; i < second_links.size(); ++i) {
    text += fmt::format("GPU {}: {} (UUID: GPU-{})\n\tLink 0: 25 GB/s\n\tLink 1: {}\n", i, model, i,
                        second_links[i]);
  }
  return text;
}

}  // namespace

TEST_CASE("a GPU's own state") {
  const std::string brake = "HW Slowdown : Active\nHW Power Brake Slowdown : Active\n";
  const std::string waiting = "    Fabric\nState : In Progress\n";
  check_blame({
      {"a failed remap", query_with("Remapping Failure Occurred : Yes\n"), "gpu_memory 0000:12:00.0"},
      {"a pending remap", query_with("Remapped Rows\nUncorrectable Error : 1\nPending : Yes\n"),
       "gpu_memory 0000:12:00.0"},
      {"a remap after corrected errors",
       query_with("Remapped Rows\nUncorrectable Error : 0\nPending : Yes\n"), "none"},
      {"errors since the driver loaded", query_with("Volatile\nDRAM Uncorrectable : 2\n"),
       "gpu_memory 0000:12:00.0"},
      {"errors of long ago",
       query_with("Volatile\nDRAM Uncorrectable : 0\nAggregate\nDRAM Uncorrectable : 2\n"), "none"},
      {"heat", query_with("SW Thermal Slowdown : Active\nGPU Current Temp : 88 C\n"),
       "gpu_thermal 0000:12:00.0"},
      {"a slowdown on a cold GPU", query_with("SW Thermal Slowdown : Active\nGPU Current Temp : 35 C\n"),
       "none"},
      {"a power brake on all blames no one GPU", query_with(brake, brake), "gpu_power"},
      {"the software power cap", query_with("SW Power Cap : Active\n"), "none"},
      {"a reset is required", query_with("GPU Recovery Action : Reset\n"), "gpu_firmware 0000:12:00.0"},
      {"no GPU has joined the fabric", query_with(waiting, waiting), "fabric_manager"},
      {"a GPU that reads as all ones",
       {{"lspci.txt", "3b:00.0 3D controller: NVIDIA Corporation Device 2330 (rev ff)\n"}},
       "gpu_off_bus 0000:3b:00.0"},
  });
}

TEST_CASE("a GPU against its peers") {
  const std::string busy = loaded(100, 1900, 60);
  check_blame({
      {"slow for no reason", query_with(loaded(100, 900, 50), busy), "gpu_straggler 0000:12:00.0"},
      {"slow and hot", query_with(loaded(100, 900, 88), busy), "gpu_thermal 0000:12:00.0"},
      {"hot, but keeping up", query_with(loaded(100, 1890, 84), busy), "none"},
      {"idle", query_with(loaded(0, 345, 30), busy), "none"},
      {"at its power cap", query_with(loaded(100, 1350, 70, "SW Power Cap : Active\n"), busy), "none"},
      {"a lower power limit",
       query_with(loaded(100, 900, 50, "Power Readings\nPower Limit : 300 W\n"),
                  busy + "Power Readings\nPower Limit : 700 W\n"),
       "gpu_power 0000:12:00.0"},
      {"a narrow link", query_with(width(4), width(16)), "pcie 0000:12:00.0"},
      {"a data-centre GPU at a quarter of its width",
       {{"q.txt", "GPU 00000000:12:00.0\nProduct Name : NVIDIA A100\n" + width(4)}},
       "pcie 0000:12:00.0"},
      {"a desktop's second slot",
       {{"q.txt", "GPU 00000000:12:00.0\nProduct Name : NVIDIA GeForce RTX 4090\n" + width(4)}},
       "none"},
      {"narrow slots", query_with(width(8), width(8)), "none"},
      {"a slot that is narrow on every node",
       three_nodes(query_with(width(8), width(16)).at("q.txt"), query_with(width(8), width(16)).at("q.txt")),
       "none"},
      {"one GPU fewer", three_nodes(gpu_list(8), gpu_list(7)), "gpu_off_bus gpu03"},
      {"a job's share of the GPUs", three_nodes(gpu_list(8), gpu_list(4)), "none"},
      {"an inactive link", {{"n.txt", links_of("A100-SXM4", {"25 GB/s", "<inactive>"})}}, "nvlink"},
      {"cards that use some of their links",
       {{"n.txt", links_of("H100 PCIe", {"<inactive>", "<inactive>"})}},
       "none"},
      {"one GPU of a board with no link",
       {{"n.txt", "GPU 3: NVIDIA A100-SXM4-80GB (UUID: GPU-3)\nNVML: all links are inactive\n"}},
       "nvlink"},
      {"a virtual machine's only GPU",
       {{"n.txt", "GPU 0: NVIDIA A100-SXM4-80GB (UUID: GPU-0)\nNVML: all links are inactive\n"}},
       "none"},
      {"a GPU that the switches do not reach", {{"topo.txt", topology_without(8, 2)}}, "nvlink"},
      {"a display card beside four linked GPUs", {{"topo.txt", topology_without(5, 3)}}, "none"},
      {"old NVLink errors", {{"n.txt", links_of("A100-SXM4", {"CRC Errors: 9000"})}}, "none"},
      {"new NVLink errors",
       {{"n.txt", links_of("A100-SXM4", {"CRC Errors: 10"}) + links_of("A100-SXM4", {"CRC Errors: 9000"})}},
       "nvlink_signal_integrity"},
  });
}

TEST_CASE("ports") {
  const std::string down =
      "2026-03-04 02:14:07.120 [51] [329] WARNING [Fabric_Topology] Link [Source 1_1 TO Dest: 3_7]: Link "
      "went down: (Computer:gpu07 mlx5_2)\n";
  const std::string job =
      "gpu01:41:42 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB ; OOB eth0:10.0.0.1<0>\n"
      "gpu01:41:42 [0] NCCL INFO comm 0x1 rank 0 nranks 1 cudaDev 0 busId 19000 - Init COMPLETE\n";
  NodeFiles spare = three_nodes(ports_at({400, 400}), ports_at({400, 0}));
  spare["job.log"] = job;
  check_blame({
      {"down where its peers are up", three_nodes(ports_at({400, 400}), ports_at({400, 0})),
       "link_down gpu03 mlx5_1"},
      {"down on every node", three_nodes(ports_at({400, 0}), ports_at({400, 0})), "none"},
      {"down, with nothing to compare", {{"i.txt", ports_at({400, 400, 400, 0})}}, "none"},
      {"down, and not the job's", spare, "none"},
      {"down, and the job's",
       {{"job.log", job}, {"gpu01/i.txt", ports_at({0, 400})}},
       "link_down gpu01 mlx5_0"},
      {"half the rate of its peers", three_nodes(ports_at({400, 400}), ports_at({200, 400})),
       "link_degraded gpu03 mlx5_0"},
      {"half the rate of all its siblings",
       {{"i.txt", ports_at({400, 200, 400, 400})}},
       "link_degraded mlx5_1"},
      {"a slower second network", {{"i.txt", ports_at({400, 100, 400, 400, 100, 400})}}, "none"},
      {"one sample", {{"c.txt", counter_at("02:00", "link_downed", 200)}}, "none"},
      {"two equal samples",
       {{"c.txt", counter_at("02:00", "link_downed", 255) + counter_at("03:00", "link_downed", 255)}},
       "none"},
      {"a flap",
       {{"before.txt", counter_at("02:00", "link_downed", 1)},
        {"after.txt", counter_at("03:00", "link_downed", 4)}},
       "link_flap mlx5_2"},
      {"a counter that was cleared",
       {{"before.txt", counter_at("02:00", "link_downed", 9)},
        {"after.txt", counter_at("03:00", "link_downed", 0)}},
       "none"},
      {"rising errors",
       {{"c.txt", counter_at("02:00", "symbol_error", 5) + counter_at("03:00", "symbol_error", 900)}},
       "link_degraded mlx5_2"},
      {"a switch saw it go", {{"event.log", down}}, "link_down gpu07 mlx5_2"},
      {"and return",
       {{"event.log", down + base::replace_all(down, "went down", "is up")}},
       "link_flap gpu07 mlx5_2"},
      {"another job's link", {{"event.log", down}, {"job.log", job}}, "none"},
  });
}

TEST_CASE("versions and diagnostics") {
  const std::string driver = "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31\n";
  const std::string older = base::replace_all(driver, "550.90.07", "535.161.08");
  const auto failed = [](const std::string& test, const std::string& message) {
    return NodeFiles{{"diag.txt", fmt::format("| {} | Fail - GPU: 0 |\n| Warning | {} |\n", test, message)}};
  };
  check_blame({
      {"one node's driver", three_nodes(driver, older), "version_drift gpu03"},
      {"an even split", {{"gpu01/v.txt", driver}, {"gpu02/v.txt", older}}, "version_drift"},
      {"Fabric Manager",
       {{"v.txt", driver + "ii  nvidia-fabricmanager-550  550.127.05-1  amd64\n"}},
       "fabric_manager"},
      {"the driver's libraries",
       {{"v.txt", driver + "ii  libnvidia-compute-550:amd64  550.127.05-0ubuntu1  amd64\n"}},
       "driver_mismatch"},
      {"versions that fit",
       {{"v.txt", driver + "ii  nvidia-fabricmanager-550  550.90.07-1  amd64\n"}},
       "none"},
      {"the message outranks the test", failed("GPU Memory", "Thermal violations totaling 13 seconds"),
       "gpu_thermal"},
      {"a memory test", failed("Page Retirement/Row Remap", "GPU 0 had uncorrectable memory errors"),
       "gpu_memory"},
      {"a PCIe test", failed("PCIe", "Found 900 PCIe replays"), "pcie"},
      {"a setting is no fault", failed("Persistence Mode", "Persistence mode for GPU 0 is disabled"), "none"},
  });
}

TEST_CASE("nvidia-smi that hangs on one node blames it, and on most nodes blames none") {
  const auto verdict_when_hung = [](int hung) {
    base::ThreadPool pool(1);
    attribute::Analyser analyser(attribute::load_ruleset(), {}, pool);
    bundle::InputReport report;
    for (int i = 1; i <= 3; ++i) {
      const std::string host = fmt::format("gpu0{}", i);
      const std::string ports = ports_at({400});
      bundle::PrefixedSource source(ports);
      analyser.consumer()({"hosts/" + host + "/ibstat.txt", bundle::Origin::probe, host}, source);
      report.records.push_back(
          {.name = "hosts/" + host + "/nvidia-smi.xml",
           .status = i <= hung ? bundle::Record::Status::timed_out : bundle::Record::Status::stored,
           .host = host,
           .command = "nvidia-smi -q -x",
           .reason = i <= hung ? "nvidia-smi hung, and was abandoned after 30 s" : ""});
    }
    return analyser.finish(report, {}).verdict;
  };
  CHECK(verdict_when_hung(1).root_cause.place.host == "gpu01");
  CHECK(verdict_when_hung(3).root_cause.place.host.empty());
}

}  // namespace gpuforensics::test
