#include "support/support.hpp"
#include "unit/extract/node_files.hpp"

namespace gpuforensics::test {

TEST_CASE("nvidia-smi -q reads whole, abridged and grepped") {
  check_reader_cases({
      {"keys that repeat are told apart by their heading",
       "q.txt",
       R"(==============NVSMI LOG==============
Driver Version                            : 550.90.07
CUDA Version                              : 12.4
Attached GPUs                             : 1
GPU 00000000:3B:00.0
    Addressing Mode                       : Unknown Error
    ECC Mode
        Pending                           : Enabled
    Clocks Event Reasons
        HW Thermal Slowdown               : Active
    Clocks Event Reasons Counters
        HW Thermal Slowdown               : 0 us
    ECC Errors
        Volatile
            SRAM Uncorrectable Parity     : 1
            DRAM Uncorrectable            : 2
        Aggregate
            DRAM Uncorrectable            : 40
    Remapped Rows
        Pending                           : No
    Clocks
        SM                                : 705 MHz
    Max Clocks
        SM                                : 1980 MHz
)",
       {"gpu 0 0000:3b:00.0 ecc_lifetime=40 ecc_uncorrectable=3 hw_thermal_slowdown=yes max_sm_clock=1980 "
        "remap_pending=no sm_clock=705 \n",
        "version driver 550.90.07", "version cuda_driver 12.4", "count 1"}},
      {"a part of the GPUs has no indexes",
       "q.txt",
       "Attached GPUs : 8\nGPU 00000000:A0:1D.0\nRemapped Rows\nPending : Yes\nRemapping Failure Occurred : "
       "Yes\n",
       {"gpu 0000:a0:1d.0 remap_failed=yes remap_pending=yes", "count 8"}},
      {"older ECC counters",
       "q.txt",
       "GPU 00000000:04:00.0\n  Volatile\n    Single Bit\n      Total : 9\n    Double Bit\n      Total : 2\n"
       "  Aggregate\n    Single Bit\n      Total : 90\n    Double Bit\n      Total : 7\n",
       {"ecc_lifetime=7 ecc_uncorrectable=2"}},
      {"grepped, at a prompt",
       "t.txt",
       "root@gpu07:~# nvidia-smi -q | grep -A2 Fabric\n    Fabric\n        State : In Progress\n        "
       "Status : N/A\n--\n"
       "    Fabric\n        State : Completed\n        Status : Success\n",
       {"gpu07 gpu fabric_state=in progress \n", "gpu07 gpu fabric_state=completed fabric_status=success"}},
      {"errors in place of values",
       "q.txt",
       "GPU 00000000:04:00.0\n  GPU Current Temp : GPU is lost\nGPU 00000000:05:00.0\n  Performance State : "
       "GPU requires reset\n",
       {"04:00.0 lost=yes", "05:00.0 reset_required=yes"}},
      {"a log that only mentions a key",
       "job.log",
       "Status: checking Double Bit errors\nState: fine\n",
       {},
       {"type"}},
  });
}

TEST_CASE("nvidia-smi -q -x reads by element, among error lines, and when cut short") {
  const std::string gpu = R"(<nvidia_smi_log>
<driver_version>535.54.03</driver_version>
<attached_gpus>4</attached_gpus>
<gpu id="00000000:17:00.0">
<mig_devices><mig_device><ecc_error_count><volatile_count><sram_uncorrectable>5</sram_uncorrectable></volatile_count></ecc_error_count></mig_device></mig_devices>
<clocks_throttle_reasons><clocks_throttle_reason_hw_power_brake_slowdown>Active</clocks_throttle_reason_hw_power_brake_slowdown></clocks_throttle_reasons>
<remapped_rows>N/A</remapped_rows>
<temperature><gpu_temp>38 C</gpu_temp><gpu_temp_tlimit>49 C</gpu_temp_tlimit></temperature>
)";
  const std::string read = "gpu 0000:17:00.0 power_brake=yes temperature=38 temperature_margin=49 \n";
  check_reader_cases({
      {"whole",
       "smi.xml",
       "Unable to determine the device handle for GPU1: 0000:3B:00.0: Unknown Error\n<?xml version=\"1.0\" "
       "?>\n"
       "<!DOCTYPE nvidia_smi_log SYSTEM \"nvsmi_device_v12.dtd\">\n" +
           gpu + "</gpu>\n</nvidia_smi_log>\n",
       {read, "count 4", "version driver 535.54.03"},
       {"problem"}},
      {"cut short", "smi.xml", gpu, {read, "problem its XML is cut short"}},
  });
  std::string deep = "<nvidia_smi_log>";
  for (int i = 0; i < 200; ++i) deep += "<a>";
  CHECK_CONTAINS(read_node_file("deep.xml", deep), "nested");
}

TEST_CASE("nvidia-smi's table, CSV, lists and topology") {
  check_reader_cases({
      {"the table",
       "smi.txt",
       R"(| NVIDIA-SMI 550.90.07     Driver Version: 550.90.07      CUDA Version: 12.4     |
|   0  NVIDIA H100 80GB HBM3          On  |   00000000:19:00.0 Off |                    2 |
| N/A   67C    P0            572W /  700W |   71000MiB /  81559MiB |    100%      Default |
|   1  NVIDIA A100-SXM...             Off |   00000000:3B:00.0 N/A |                 ERR! |
|ERR!  ERR! ERR!               N/A /  N/A |       0MiB /  81559MiB |     N/A      Default |
| Processes:                                                                              |
)",
       {"gpu 0 0000:19:00.0 NVIDIA H100 80GB HBM3 ecc_uncorrectable=2 performance_state=p0 power=572 "
        "power_limit=700 temperature=67 utilization=100",
        "gpu 1 0000:3b:00.0 sensor_error=yes unreadable=yes", "count 2", "version driver 550.90.07"}},
      {"CSV",
       "q.csv",
       "index, pci.bus_id, clocks.current.sm [MHz], clocks_throttle_reasons.active, temperature.gpu\n"
       "0, 00000000:19:00.0, 345 MHz, 0x0000000000000048, [N/A]\n1, 00000000:3B:00.0, [GPU requires reset], "
       ", 40\n",
       {"hw_slowdown=yes hw_thermal_slowdown=yes", "sm_clock=345",
        "gpu 1 0000:3b:00.0 reset_required=yes temperature=40"}},
      {"CSV as a spreadsheet saves it",
       "q.csv",
       "\"index\";\"pci.bus_id\";\"power.draw "
       "[W]\";\"temperature.gpu\";\n\"1\";\"00000000:3B:00.0\";\"72,5\";\"40\";\n",
       {"gpu 1 0000:3b:00.0 power=72.5 temperature=40"}},
      {"CSV without its header",
       "t.txt",
       "[ada@gpu07 ~]$ nvidia-smi "
       "--query-remapped-rows=gpu_bus_id,remapped_rows.pending,remapped_rows.failure --format=csv,noheader\n"
       "00000000:19:00.0, 0, 1\n",
       {"gpu07 gpu 0000:19:00.0 remap_failed=yes remap_pending=no"}},
      {"-L from a parallel shell",
       "l.txt",
       "gpu07: GPU 0: NVIDIA H200 (UUID: GPU-aa)\ngpu08: GPU 0: NVIDIA H200 (UUID: GPU-bb)\ngpu07: GPU 1: "
       "NVIDIA H200 (UUID: GPU-cc)\n",
       {"gpu07 count 2", "gpu08 count 1", "gpu07 gpu 1 GPU-cc NVIDIA H200"}},
      {"NVLink state and errors",
       "n.txt",
       "GPU 0: B200 (UUID: GPU-aa)\n\t Link 0: 50 GB/s\n\t Link 1: <inactive>\nGPU 1: B200 (UUID: GPU-bb)\n"
       "\t Link 0: FEC Errors - 0: 99999999\n\t Link 4: Symbol Errors: 12\n\t Link 5: CRC Errors: 3\n",
       {"nvlinks_down=1 nvlinks_up=1", "nvlink_errors=15 worst_nvlink=4"},
       {"count"}},
      {"topology",
       "topo.txt",
       "\tGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\nGPU0\t X \tNV18\tPXB\t0-55\t0\t\tN/A\n"
       "GPU1\tNV18\t X \tSYS\t56-111\t1\t\tN/A\nNIC0\tPXB\tSYS\t X \t\t\n\nNIC Legend:\n\n  NIC0: mlx5_0\n",
       {"GPU0 to GPU1 NV18", "GPU1 to mlx5_0 SYS", "GPU1 to NUMA 1"},
       {"GPU1 to GPU0"}},
      {"Fabric Manager's list",
       "fm.log",
       "[Mar 03 2026 02:14:07] [INFO] [tid 9] fid: 0  PCI Bus ID: 00000000:9B:00.0  Enabled Link Mask: 3ffff "
       " UUID: GPU-2b\n"
       "  Index: 00  PCI Bus ID: 00000000:83:00.0  Enabled Link Mask: ff  UUID : SWX-8C\n",
       {"gpu 0000:9b:00.0 GPU-2b"},
       {"83:00"}},
  });
}

TEST_CASE("DCGM's diagnostics, health and metrics") {
  check_reader_cases({
      {"JSON 3.1",
       "d.json",
       R"({"DCGM GPU Diagnostic": {"test_categories": [{"tests": [{"name": "PCIe", "results": [
{"gpu_ids": "0,1", "status": "Pass"},
{"gpu_ids": "2", "status": "Fail", "warnings": "too many replays"}]}]}]}})",
       {"dcgm.failed line 3 gpu 2 test=PCIe message=too many replays"}},
      {"JSON 4",
       "d.json",
       R"({"DCGM Diagnostic": {"test_categories": [{"tests": [{"name": "memory", "results": [
{"entity_group": "GPU", "entity_id": 5, "status": "Fail", "warnings": [{"warning": "DBE on GPU 5"}]},
{"entity_group": "GPU", "entity_id": 6, "status": "Fail", "warnings": [{"warning": "DBE on GPU 5"}]}],
"test_summary": {"status": "Fail"}}]}]}})",
       {"dcgm.failed line 2 gpu 5 test=memory"},
       {"gpu 6", "line 4"}},
      {"a run that never started",
       "d.json",
       R"({"DCGM GPU Diagnostic": {"runtime_error": "no host engine"}})",
       {"dcgm.not_run"},
       {"dcgm.failed"}},
      {"the table of version 3",
       "d.txt",
       R"(| Diagnostic                | Result                                         |
| Denylist                  | Pass                                           |
| GPU Memory                | Pass - GPUs: 1, 2, 3                           |
|                           | Fail - GPU: 0                                  |
| Warning                   | GPU 0 Thermal violations totaling 13.3 second  |
|                           | s started at 9.7 seconds into the test         |
| Targeted Power            | Skip - All                                     |
)",
       {"dcgm.failed line 4 gpu 0 test=GPU Memory message=GPU 0 Thermal violations totaling 13.3 seconds "
        "started"},
       {"Power", "gpu 1"}},
      {"the table of version 4",
       "d.txt",
       R"(| software                  | Fail                                           |
|                           | GPU0: Pass                                     |
|                           | GPU1: Fail                                     |
| Warning: GPU1             | Page Retirement/Row Remap: remap failed        |
)",
       {"dcgm.failed line 3 gpu 1 test=software message=Page Retirement/Row Remap: remap failed"},
       {"line 1"}},
      {"health",
       "h.txt",
       R"(| Overall Health            | Failure                                        |
| GPU                       |                                                |
| -> 3                      | Failure                                        |
|    -> Errors              |                                                |
|       -> Memory           | Failure - A volatile double-bit ECC error was  |
|                           |  detected                                      |
)",
       {"type dcgm_health",
        "dcgm.failed line 5 gpu 3 test=Memory message=A volatile double-bit ECC error was detected"}},
      {"NVLink status",
       "n.txt",
       "GPUs:\n    gpuId 4:\n        U U D _\n",
       {"gpu 4 nvlinks_down=1 nvlinks_up=2"}},
      {"the exporter",
       "metrics",
       R"(# HELP DCGM_FI_DEV_GPU_TEMP GPU temperature (in C).
DCGM_FI_DEV_GPU_TEMP{gpu="1",UUID="GPU-1c",pci_bus_id="00000000:3B:00.0",Hostname="gpu07.example.org"} 64
DCGM_FI_DEV_MEMORY_TEMP{gpu="1",UUID="GPU-1c",Hostname="gpu07.example.org"} 2147483632
DCGM_FI_DEV_ROW_REMAP_FAILURE{gpu="1",UUID="GPU-1c",hostname="gpu07"} 1
)",
       {"gpu07 gpu 1 0000:3b:00.0 GPU-1c remap_failed=yes temperature=64 \n"}},
  });
}

}  // namespace gpuforensics::test
