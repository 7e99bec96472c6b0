#include "extract/nccl/nccl_tests.hpp"

#include "support/support.hpp"
#include "unit/extract/job_files.hpp"

namespace gpuforensics::extract::job {
namespace {

TEST_CASE("an nccl-tests table is read by its header, though NCCL's lines split its rows") {
  const auto runs = parse_nccl_tests(R"(# Using devices
#  Rank  0 Group  0 Pid   4121 on     gpu012 device  0 [0000:19:00] NVIDIA H100 80GB HBM3
#  Rank  1 Group  0 Pid   4121 on gpu011.example.com device  0 [0000:19:00] NVIDIA H100 80GB HBM3
#       size         count      type   redop    root     time   algbw   busbw  #wrong     time   algbw   busbw  #wrong
        1024           256     float     sum      -1gpu012:4121:4188 [0] NCCL INFO Connected all rings
gpu012:4121:4188 [0] NCCL INFO Connected all trees
    20.5    0.05    0.09     N/A     20.1    0.05    0.10     N/A
  1073741824     268435456     float     sum      -1  11020.5   97.43  182.68   1e+03  11011.2   97.51  182.84       2
# Out of bounds values : 2 FAILED
# Avg bus bandwidth    : 91.43
)");
  REQUIRE(runs.size() == 1);
  REQUIRE(runs[0].rows.size() == 2);
  CHECK(runs[0].hosts == std::vector<std::string>{"gpu011", "gpu012"});
  CHECK(runs[0].rows[0].bytes == 1024);
  CHECK(runs[0].rows[0].bus_gbps == 0.09);
  CHECK_FALSE(runs[0].rows[0].wrong);
  CHECK(runs[0].rows[1].citation.line == 8);
  CHECK(peak_bus_gbps(runs[0]) == 182.84);
  CHECK(wrong_values(runs[0]) == 1002);
  CHECK(runs[0].average_bus_gbps == 91.43);
}

TEST_CASE("a rank whose line is cut before its host still counts") {
  const auto runs = parse_nccl_tests(R"(#  Rank  0 Group  0 Pid   4121 on     gpu012 device  0
#  Rank  1 Group  0 Pid   4121 on
#  size  count  type  time  algbw  busbw  #wrong
)");
  REQUIRE(runs.size() == 1);
  CHECK(runs[0].ranks == 2);
  CHECK(runs[0].hosts == std::vector<std::string>{"gpu012"});
}

TEST_CASE("an old table's error column is no count, and each table is a run of its own") {
  const std::string table =
      "0: #       size         count    type   redop     time   algbw   busbw  error     time   algbw   "
      "busbw  error\r\n"
      "0:      4194304       1048576   float     sum   1019.4    4.11    7.21  2e-07   1009.2    4.16    "
      "7.28  2e-07\r\n";
  const auto runs = parse_nccl_tests(table + "0: # Out of bounds values : 0 OK\r\n" + table);
  REQUIRE(runs.size() == 2);
  CHECK(peak_bus_gbps(runs[0]) == 7.28);
  CHECK(wrong_values(runs[0]) == 0);
  CHECK(runs[0].out_of_bounds == 0);
  CHECK_FALSE(runs[1].out_of_bounds);
  CHECK(parse_nccl_tests("step 1 loss 2.0\n").empty());
}

TEST_CASE("only a run that finished with no wrong values has passed") {
  const std::string row =
      "#  size  count  type  time  algbw  busbw  #wrong\n  8  2  float  20.5  0.05  0.09  ";
  CHECK(events_in(read_job_file(row + "0\n# Out of bounds values : 0 OK\n")) ==
        "nccl_tests.finished at line 3; nccl_tests.result at line 3");
  CHECK(events_in(read_job_file(row + "0\n")) == "nccl_tests.partial_result at line 2");
  CHECK(events_in(read_job_file(row + "2\n# Out of bounds values : 1 FAILED\n")) ==
        "nccl_tests.wrong_values at line 2; nccl_tests.partial_result at line 2");
}

TEST_CASE("nccl-tests' JSON reads like its table") {
  const auto runs = parse_nccl_tests(R"({"config": {"devices": [{"rank": 0, "hostname": "gpu011"}]},
"results": [
{"size": 8, "out_of_place": {"bus_bw": "nan", "nwrong": null}, "in_place": {"bus_bw": 0.5, "nwrong": 0}},
{"size": 16, "out_of_place": {"bus_bw": 3.5, "nwrong": 4}, "in_place": null}],
"out_of_bounds": {"count": 1, "okay": "false"}, "average_bus_bandwidth": {"bandwidth": 2.0}})");
  REQUIRE(runs.size() == 1);
  REQUIRE(runs[0].rows.size() == 2);
  CHECK_FALSE(runs[0].rows[0].bus_gbps);
  CHECK(runs[0].rows[1].citation.line == 4);
  CHECK(peak_bus_gbps(runs[0]) == 3.5);
  CHECK(wrong_values(runs[0]) == 4);
  CHECK(runs[0].average_bus_gbps == 2.0);
}

}  // namespace
}  // namespace gpuforensics::extract::job
