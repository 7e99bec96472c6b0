#include "support/support.hpp"
#include "unit/extract/node_files.hpp"

namespace gpuforensics::test {

TEST_CASE("a failure in dcgmi's output is found however it is nested") {
  check_reader_cases({
      {"iterations",
       "diag.json",
       R"({"Overall Result": "Fail", "iterations": [
{"DCGM Diagnostic": {"tests": [{"name": "memory", "results": [{"entity_id": 1, "status": "Pass"}]}]}},
{"DCGM Diagnostic": {"tests": [{"name": "memory", "test_summary": {"status": "Fail"},
  "results": [{"entity_id": 1, "status": "Fail", "warnings": [{"warning": "A mismatch", "error_id": 7}]}]}]}}]})",
       {"dcgm.passed line 2 ", "gpu 1 test=memory message=A mismatch \n"},
       {"dcgm.failed line 1 "}},
      {"only the overall result fails",
       "diag.json",
       R"({"DCGM Diagnostic": {"test_categories": []}, "Overall Result": "Fail"})",
       {"dcgm.failed line 1 \n"},
       {"dcgm.passed"}},
      {"an overall pass is no test that passed",
       "diag.json",
       R"({"DCGM Diagnostic": {"tests": [{"name": "pcie", "results": [{"status": "Skip"}]}]}, "Overall Result": "Pass"})",
       {"type dcgm_diag"},
       {"dcgm.passed", "dcgm.failed"}},
      {"after a warning, and before other output",
       "prolog.log",
       R"(Warning: the host engine is old
{"DCGM Diagnostic": {"tests": [{"name": "pcie", "results": [{"status": "Fail", "warnings": "a } b"}]}]}}
done)",
       {"dcgm.failed line 2 test=pcie message=a } b "}},
      {"cut short",
       "prolog.log",
       "starting\n{\"DCGM GPU Diagnostic\": {\"tests\": [\n{\"results\": [{\"status\": \"Fail\", \"warn",
       {"dcgm.failed line 3 "}},
      {"health as JSON",
       "health.json",
       R"({"body": {"GPU": {"children": {"3": {"value": "Failure", "children": {"Errors": {"children":
{"Memory system": {"value": "Failure", "overflow": ["A double-bit", "error"]}}}}}}},
"Overall Health": {"value": "Failure"}}, "header": ["Health Monitor Report"]})",
       {"type dcgm_health", "gpu 3 test=Memory system message=A double-bit error \n"}},
      {"health with no row that explains it",
       "health.txt",
       "| Overall Health            | Failure |\n",
       {"dcgm.failed line 1 "}},
      {"a status in new words",
       "diag.txt",
       "| Diagnostic                | Result |\n| new_test                  | Failed: no answer |\n",
       {"dcgm.failed line 2 test=new_test message=no answer "}},
  });
}

TEST_CASE("a failure under a key that nvidia-smi has only since learnt is kept") {
  check_reader_cases({
      {"-q",
       "q.txt",
       "GPU 00000000:3B:00.0\n    Bank Repair Failure       : Yes\nGPU 00000000:4C:00.0\n"
       "    Bank Repair Failure       : No\n    Reboot Pending            : N/A\nError: Failed to open a "
       "file\n",
       {"gpu 0000:3b:00.0 other_failure=Bank Repair Failure: Yes \n", "gpu 0000:4c:00.0 \n"}},
      {"XML",
       "q.xml",
       "<nvidia_smi_log><gpu "
       "id=\"00000000:3B:00.0\"><c2c><health>Unhealthy</health></c2c></gpu></nvidia_smi_log>\n",
       {"other_failure=health: Unhealthy "}},
      {"CSV",
       "q.csv",
       "pci.bus_id, fan.speed [%]\n00000000:3B:00.0, [GPU requires reset]\n",
       {"gpu 0000:3b:00.0 reset_required=yes "}},
  });
}

TEST_CASE("a table of GPUs reads as a spreadsheet or an editor saves it") {
  check_reader_cases({
      {"a blank line and a quoted decimal comma",
       "q.csv",
       "index,power.draw [W],temperature.gpu\n0,\"612,5 W\",91\n\n1,70 W,40\n",
       {"gpu 0 power=612.5 temperature=91 ", "gpu 1 power=70 temperature=40 "}},
  });
}

TEST_CASE("dcgm-exporter's new names read in the old units") {
  check_reader_cases({
      {"4.9",
       "metrics.txt",
       "DCGM_FI_DEV_SM_CLOCK_HERTZ{gpu=\"0\"} 1980000000\nDCGM_FI_DEV_GPU_UTIL_RATIO{gpu=\"0\"} 0.97\n"
       "DCGM_FI_DEV_ROW_REMAP_FAILED{gpu=\"0\"} 1\n",
       {"gpu 0 remap_failed=yes sm_clock=1980 utilization=97 \n"}},
  });
}

}  // namespace gpuforensics::test
