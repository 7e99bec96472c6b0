#include "support/support.hpp"
#include "unit/extract/node_files.hpp"

namespace gpuforensics::test {

TEST_CASE("amd-smi reads alike as text, JSON, CSV and a table") {
  check_reader_cases({
      {"static, metric and bad-pages one after another",
       "amd-smi.txt",
       R"(GPU: 0
    ASIC:
        MARKET_NAME: AMD Instinct MI300X
    BUS:
        BDF: 0000:1b:00.0
    LIMIT:
        SOCKET_POWER: 750 W

GPU: 0
    POWER:
        SOCKET_POWER: 141 W
    TEMPERATURE:
        EDGE: N/A
        HOTSPOT: 44 °C
        MEM: 38 °C
    ECC:
        TOTAL_UNCORRECTABLE_COUNT: 3
    ECC_BLOCKS:
        UMC:
            CORRECTABLE_COUNT: 9
            UNCORRECTABLE_COUNT: 1
        XGMI_WAFL:
            UNCORRECTABLE_COUNT: 2

GPU: 0
    RETIRED: No bad pages found.
    PENDING:
        PAGE_ADDRESS: 4096
        STATUS: PENDING
)",
       {"gpu 0 0000:1b:00.0 AMD Instinct MI300X ecc_uncorrectable=1 memory_temperature=38 power=141 "
        "power_limit=750 retirement_pending=yes temperature=44 vendor=amd xgmi_errors=yes "
        "xgmi_uncorrectable=2 \n"}},
      {"JSON gives a value with its unit",
       "metric.json",
       R"({"gpu_data": [{"gpu": 2, "temperature": {"hotspot": {"value": 91, "unit": "C"}, "mem": "N/A"},
           "ecc": {"total_uncorrectable_count": 0}, "xgmi_err": "AMDSMI_XGMI_STATUS_NO_ERRORS"}]})",
       {"gpu 2 ecc_uncorrectable=0 temperature=91 vendor=amd xgmi_errors=no \n"}},
      {"CSV",
       "ecc.csv",
       "gpu,total_correctable_count,total_uncorrectable_count\n0,4,0\n\n1,0,2\n",
       {"gpu 0 ecc_uncorrectable=0 ", "gpu 1 ecc_uncorrectable=2 "}},
      {"CSV from a spreadsheet",
       "ecc.csv",
       "\"total_uncorrectable_count\";\"GPU\"\n\"2\";\"1.0\"\n",
       {"gpu 1 ecc_uncorrectable=2 "}},
      {"each pass of the monitor is a sample",
       "monitor.txt",
       "GPU  POWER  GPU_TEMP  GFX_CLOCK  DOUBLE_ECC\n  0  248 W     55 °C   1920 MHz           0\n"
       "GPU  POWER  GPU_TEMP  GFX_CLOCK  DOUBLE_ECC\n  0  250 W     57 °C   1900 MHz           1\n",
       {"ecc_uncorrectable=0 sm_clock=1920 temperature=55 ",
        "ecc_uncorrectable=1 sm_clock=1900 temperature=57 "}},
      {"a port that the board does not use is not down",
       "xgmi.txt",
       "XGMI LINK STATUS:\n       bdf           link_status\nGPU0   0000:08:00.0  U  U  U  X\n"
       "GPU1   0000:44:00.0  U  D  U  X\n",
       {"gpu 0 0000:08:00.0 vendor=amd xgmi_links_down=0 ",
        "gpu 1 0000:44:00.0 vendor=amd xgmi_links_down=1 "}},
  });
}

TEST_CASE("rocm-smi reads as its table, its lines and JSON") {
  check_reader_cases({
      {"the table of old and new versions",
       "rocm-smi.txt",
       "=== Concise Info ===\n"
       "0       2     0x74a1,   41632  43.0°C      131.0W    NPS1, SPX, 0   132Mhz  900Mhz  0%   auto  "
       "750.0W  0%     7%\n"
       "1    38.0c  N/A     800Mhz  1600Mhz  0%   auto  0.0W      0%   0%\n",
       {"gpu 0 power=131.0 power_limit=750.0 sm_clock=132 temperature=43.0 utilization=7 ",
        "gpu 1 power_limit=0.0 sm_clock=800 temperature=38.0 utilization=0 "}},
      {"errors by block, and bad pages",
       "ras.txt",
       "GPU[1]\t\t: PCI Bus: 0000:C1:00.0\nGPU[1]: \tRAS INFO\n"
       "         Block       Status    Correctable Error  Uncorrectable Error\n"
       "           UMC        ENABLED                 12                    2\n"
       "         ATHUB       DISABLED\nGPU[1]: \tALL PAGES INFO\n  0x1a2b  0x1000  unreservable\n"
       "GPU[1]\t\t: XGMI Error count: 0 (No errors detected since last read)\n",
       {"gpu 1 0000:c1:00.0 ecc_uncorrectable=2 unrepairable=yes vendor=amd xgmi_errors=no \n"}},
      {"JSON",
       "rocm-smi.json",
       R"json({"card3": {"Temperature (Sensor junction) (C)": "52.0", "XGMI Error count": "2"}, "system": {}})json",
       {"gpu 3 temperature=52.0 vendor=amd xgmi_errors=yes \n"}},
  });
}

}  // namespace gpuforensics::test
