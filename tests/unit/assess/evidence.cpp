#include "unit/assess/evidence.hpp"

#include <fmt/core.h>

#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

std::string rank_log(const std::string& host, int rank) {
  return fmt::format(R"({0}:41:42 [0] NCCL INFO NCCL version 2.22.3+cuda12.4
{0}:41:42 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB eth0:10.0.0.{1}<0>
{0}:41:42 [0] NCCL INFO Using network IB
{0}:41:42 [0] NCCL INFO ncclCommInitRank comm 0x55d0 rank {1} nranks 3 cudaDev 0 nvmlDev 0 busId 19000 commId 0x1e07 - Init COMPLETE
[rank{1}]: 2026-03-04 02:00:00,000 INFO step 100/1000 loss 2.5
[rank{1}]:[E304 02:10:01.000000000 ProcessGroupNCCL.cpp:607] [Rank {1}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=101, OpType=ALLREDUCE, NumelIn=4096, NumelOut=4096, Timeout(ms)=600000) ran for 600010 milliseconds before timing out.
)",
                     host, rank);
}

constexpr const char* gpu_query = R"(Timestamp : Wed Mar  4 02:20:00 2026
Driver Version : 550.90.07
CUDA Version : 12.4
Attached GPUs : 1
GPU 00000000:19:00.0
    Product Name : NVIDIA H100 PCIe
    VBIOS Version : 96.00.74.00.01
    Link Width
        Max : 16x
        Current : 16x
    HW Thermal Slowdown : Not Active
    Remapped Rows
        Uncorrectable Error : 1
        Pending : No
    GPU Current Temp : 40 C
)";

constexpr const char* node_tools = R"(CA 'mlx5_0'
	Firmware version: 28.41.1000
	Port 1:
		State: Active
		Rate: 400
/sys/class/infiniband/mlx5_0/ports/1/counters/link_downed:0
2: eth0: <BROADCAST,UP> mtu 9000 qdisc mq state UP
    inet 192.0.2.1/24 scope global eth0
MLNX_OFED_LINUX-24.10-1.1.4.0:
max locked memory       (kbytes, -l) unlimited
tmpfs 500G 1G 499G 1% /dev/shm
)";

}  // namespace

Files complete_evidence() {
  Files files{
      {"sacct.txt",
       "JobID|State|Start|End|NodeList\n7|FAILED|2026-03-04T01:50:00|2026-03-04T02:10:05|gpu[01-03]\n"},
      {"switches.txt", "2026-03-04T02:21:00Z\n## Summary: 40 nodes checked, 0 bad nodes found\n"},
      {"recipe.yaml", "schema: gpuforensics.recipe/1\nattempts: [{outcome: failed}, {outcome: failed}]\n"}};
  for (int rank = 0; rank < 3; ++rank) {
    const std::string host = fmt::format("gpu0{}", rank + 1);
    files["logs/" + host + ".log"] = rank_log(host, rank);
    files[host + "/kernel.log"] =
        "2026-03-01T00:00:00+0000 " + host + " kernel: Linux version 6.1.0-18-amd64 (a@b) #1 SMP\n";
    files[host + "/smi.txt"] = gpu_query;
    files[host + "/tools.txt"] = node_tools;
    files[host + "/env.txt"] = "NCCL_DEBUG=INFO\nNCCL_DEBUG_FILE=/logs/" + host + "\n";
    files[host + "/chrony.txt"] =
        "System time     : 0.000412 seconds slow of NTP time\nLeap status     : Normal\n";
  }
  return files;
}

Files changed(Files files, const std::string& where, const std::string& from, const std::string& to) {
  const Files before = files;
  for (auto& [name, text] : files) {
    if (base::contains(name, where)) text = base::replace_all(text, from, to);
  }
  REQUIRE_MESSAGE(files != before, from);
  return files;
}

Files without(Files files, const std::string& where) {
  REQUIRE(std::erase_if(files, [&](const auto& file) { return base::contains(file.first, where); }) > 0);
  return files;
}

Files with(Files files, const std::string& name, const std::string& text) {
  files[name] += text;
  return files;
}

const assess::CheckCatalogue& built_in_catalogue() {
  static const auto catalogue = assess::load_catalogue();
  return *catalogue;
}

}  // namespace gpuforensics::test
