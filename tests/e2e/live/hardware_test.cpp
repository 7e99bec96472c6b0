#include <fmt/core.h>

#include "cluster.hpp"

// Nodes with AMD GPUs, Slingshot, EFA and a BMC. Their files and tools are synthetic, in the formats of the
// drivers' and tools' sources.
namespace gpuforensics::test {
namespace {

constexpr const char* first_gpu = "sys/bus/pci/drivers/amdgpu/0000:1b:00.0/";

void make_amd_node(const StandInCluster& cluster, const std::string& host) {
  const auto put = [&](const std::string& path, const std::string& text) {
    cluster.write(fmt::format("nodes/{}/root/{}", host, path), text + "\n");
  };
  for (const std::string address : {"0000:1b:00.0", "0000:3d:00.0"}) {
    put("sys/bus/pci/devices/" + address + "/class", "0x120000");
    put("sys/bus/pci/devices/" + address + "/vendor", "0x1002");
    const std::string gpu = "sys/bus/pci/drivers/amdgpu/" + address + "/";
    put(gpu + "product_name", "AMD Instinct MI300X OAM");
    put(gpu + "serial_number", "69241200" + address.substr(5, 1) + host.substr(1) + "77");
    put(gpu + "unique_id", "5ab1c27e93d04f" + address.substr(5, 1) + host.substr(1));
    put(gpu + "vbios_version", "113-M3000100-102");
    put(gpu + "xgmi_error", "never read");
    put(gpu + "hwmon/hwmon3/temp2_input", "86000");
    for (const char* block : {"umc", "gfx", "xgmi_wafl"})
      put(gpu + "ras/" + block + "_err_count", "ue: 0\nce: 4");
  }
  put("sys/module/amdgpu/version", "6.8.5");
  put("opt/rocm/.info/version", "6.2.0-66");
  put("opt/rocm/include/rccl/rccl.h", "#define NCCL_MAJOR 2\n#define NCCL_MINOR 20\n#define NCCL_PATCH 5");
  cluster.program("nodes/" + host + "/bin/rocm-smi", "echo 'GPU[0]\t\t: PCI Bus: 0000:1B:00.0'");
}

/// The status of each check, by its id.
std::map<std::string, std::string> triage_of(const StandInCluster& cluster) {
  const base::Json report = base::parse_json(cluster.run("gpuforensics triage --json bundle").out, "triage");
  std::map<std::string, std::string> statuses;
  for (const base::Json& question : base::json_items(report, "questions")) {
    for (const base::Json& check : base::json_items(question, "checks"))
      statuses[base::json_text(check, "id")] = base::json_text(check, "status");
  }
  return statuses;
}

constexpr const char* gpu_probes =
    " --probes amdgpu_sysfs,amd_smi,nvidia_smi,nvlink_status,versions,kernel_log";

TEST_CASE("a sound AMD node passes its own checks, and is asked for nothing of NVIDIA's") {
  const StandInCluster cluster;
  make_amd_node(cluster, "n1");
  const Collected bundle = cluster.collect(std::string("--nodes n1") + gpu_probes);
  CHECK(bundle.names_with("/nv").empty());
  CHECK(bundle.status("hosts/n1/amd-smi.txt") == "stored");
  CHECK_LACKS(bundle.everything(), "never read");
  CHECK_CONTAINS(bundle.file("hosts/n1/versions.txt"),
                 "amdgpu: 6.8.5\nrocm: 6.2.0\nrccl_installed: 2.20.5\n");

  auto statuses = triage_of(cluster);
  for (const char* id :
       {"gpu_count", "amdgpu_errors", "ecc", "temperature", "xgmi", "driver", "rocm", "rccl"})
    CHECK_MESSAGE(statuses[id] == "pass", id);
  for (const char* id : {"xids", "nvlinks", "fabric_manager", "fabric_manager_version", "cuda", "nccl"})
    CHECK_MESSAGE(statuses[id] == "not_applicable", id);
  const std::string matrix = cluster.run("gpuforensics matrix bundle").out;
  for (const char* tool : {"nvidia", "dcgmi", "DCGM"}) CHECK_LACKS(matrix, tool);

  cluster.run("rm nodes/n1/bin/rocm-smi");
  CHECK(cluster.collect(std::string("--nodes n1") + gpu_probes).field("hosts/n1/amd-smi.txt", "reason") ==
        "amd-smi is not in the node's PATH");
}

TEST_CASE("RAS counters blame an AMD GPU, diff finds the odd ROCm, and redact hides the GPUs' ids") {
  const StandInCluster cluster;
  for (const char* host : {"n1", "n2", "n3"}) make_amd_node(cluster, host);
  cluster.write(std::string("nodes/n2/root/") + first_gpu + "ras/umc_err_count", "ue: 2\nce: 9\n");
  cluster.write(std::string("nodes/n2/root/") + first_gpu + "ras/xgmi_wafl_err_count", "ue: 1\nce: 0\n");
  cluster.write("nodes/n3/root/opt/rocm/.info/version", "6.1.2-119\n");
  std::string output;
  cluster.collect(std::string("--json --nodes 'n[1-3]'") + gpu_probes, &output);
  const base::Json verdict = base::parse_json(output, "output").at("verdict");
  CHECK(base::json_text(verdict, "sub_domain") == "gpu_memory");
  CHECK(base::json_text(verdict, "root_cause.host") == "n2");

  auto statuses = triage_of(cluster);
  for (const char* id : {"ecc", "xgmi", "rocm"}) CHECK_MESSAGE(statuses[id] == "fail", id);
  CHECK_CONTAINS(cluster.run("gpuforensics diff bundle").out, "rocm is 6.1.2 on n3, against 6.2.0 on n[1-2]");

  REQUIRE(cluster.run("gpuforensics redact bundle -o sanitized").ok());
  const std::string sanitized = Collected(cluster.path("sanitized")).everything();
  CHECK_CONTAINS(sanitized, "umc_err_count:ue: 2");
  for (const char* id : {"69241200", "5ab1c27e93d04f"}) CHECK_LACKS(sanitized, id);
}

TEST_CASE("Slingshot's and EFA's counters are read twice, and a rise is a warning") {
  const StandInCluster cluster;
  const std::string cxi = "nodes/n1/root/sys/class/cxi/cxi0/device/";
  const std::string efa = "nodes/n2/root/sys/class/infiniband/rdmap16s27/ports/1/";
  cluster.write(cxi + "port/link", "up");
  cluster.write(cxi + "properties/speed", "200000\n");
  cluster.write(efa + "state", "4: ACTIVE\n");
  cluster.write(efa + "hw_counters/rx_drops", "0\n");
  const auto status_after = [&](const std::string& host, const std::string& counter,
                                const std::string& suffix, int rise) {
    cluster.write(counter, "500" + suffix + "\n");
    // The kernel log is read between the two samples.
    cluster.program("bin/dmesg", fmt::format("echo {}{} >\"$CLUSTER/{}\"; echo '[ 0.0] Linux'", 500 + rise,
                                             suffix, counter));
    cluster.collect("--probes slingshot_sysfs,infiniband_sysfs,kernel_log --nodes " + host);
    auto statuses = triage_of(cluster);
    return statuses["ports"] + " " + statuses["counters"];
  };
  const std::string codewords = cxi + "telemetry/hni_pcs_uncorrected_cw";
  CHECK(status_after("n1", codewords, "@1772590000.000000001", 0) == "pass pass");
  CHECK(status_after("n1", codewords, "@1772590000.000000001", 400) == "pass warn");
  CHECK(status_after("n2", efa + "hw_counters/unresponsive_remote_events", "", 0) == "pass pass");
  CHECK(status_after("n2", efa + "hw_counters/unresponsive_remote_events", "", 3) == "pass warn");
}

TEST_CASE("a hardware verdict brings its node's BMC log and chassis serial, which redact hides") {
  const StandInCluster cluster;
  cluster.program("bin/ipmitool", R"sh(case $* in
  '-I open sel time get') echo '03/04/2026 02:10:00' ;;
  '-I open sel elist last 1000') echo '  1a | 03/04/2026 | 02:09:41 | Critical Interrupt PCIe | Bus Fatal Error | Asserted' ;;
  *) exit 2 ;;
esac)sh");
  for (const char* host : {"n1", "n2"}) {
    cluster.write(fmt::format("nodes/{}/root/sys/class/dmi/id/chassis_serial", host), "C8010MM33A50417\n");
    cluster.write(fmt::format("nodes/{}/root/sys/class/dmi/id/board_serial", host),
                  ".7QXK2M3.CNIVC0034B0091.\n");
  }
  const std::string arguments = "--nodes n1,n2 --probes kernel_log,clock,chassis,bmc_events";
  CHECK(cluster.collect(arguments).names_with("bmc").empty());

  cluster.program(
      "nodes/n2/bin/dmesg",
      "echo \"$(date -u +%FT%TZ) n2 kernel: NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.\"");
  const Collected bundle = cluster.collect(arguments);
  CHECK(bundle.names_with("bmc") == std::vector<std::string>{"hosts/n2/bmc-events.txt"});
  CHECK_CONTAINS(bundle.file("hosts/n2/bmc-events.txt"), "Bus Fatal Error");
  CHECK_CONTAINS(bundle.file("hosts/n2/chassis.txt"), "chassis_serial: C8010MM33A50417\n");
  REQUIRE(cluster.run("gpuforensics redact bundle -o sanitized").ok());
  const std::string sanitized = Collected(cluster.path("sanitized")).everything();
  CHECK_CONTAINS(sanitized, "Bus Fatal Error");
  CHECK_CONTAINS(sanitized, "chassis_serial: ");
  for (const char* serial : {"C8010MM33A50417", "7QXK2M3", "CNIVC0034B0091"}) CHECK_LACKS(sanitized, serial);

  cluster.program("bin/id", "echo 4001");
  cluster.program("bin/ipmitool",
                  "echo 'Could not open device at /dev/ipmi0 or /dev/ipmi/0 or /dev/ipmidev/0' >&2; exit 1");
  const Collected refused = cluster.collect(arguments);
  CHECK(refused.field("hosts/n2/bmc-events.txt", "reason") == "only root may ask the BMC");
  CHECK_CONTAINS(refused.field("hosts/n2/bmc-events.txt", "remedy"), "--sudo");
}

}  // namespace
}  // namespace gpuforensics::test
