#include "scan/line.hpp"
#include "scan/records.hpp"
#include "support/support.hpp"
#include "unit/scan/told.hpp"

namespace gpuforensics::scan {
namespace {

std::string told_messages(std::string_view text) {
  std::vector<Line> lines;
  split_messages(text, lines);
  std::string out;
  for (const Line& line : lines) out += told(line) + "\n";
  return out;
}

}  // namespace

TEST_CASE("wrappers are peeled in any nesting") {
  const std::pair<const char*, const char*> cases[] = {
      {"2026-03-04T10:15:02.5Z stderr F  3: [default1]:[rank11]:   File",
       "task=3 local=1 rank=11 2026-03-04T10:15:02.500Z |  File"},
      {"[1,11]<stderr>:text", "rank=11 |text"},
      {"[job@1,11][gpu012:4121]<stdout>: text", "host=gpu012 rank=11 pid=4121 |text"},
      {"P1 3: text", "|text"},
      {"i.pretrain/0 [default2]:[rank10]: text", "local=2 rank=10 |text"},
      {"mlx5_0/1 state ACTIVE", "|mlx5_0/1 state ACTIVE"},
      {"120/1000 steps", "|120/1000 steps"},
      {"[default3|11]:text", "local=3 rank=11 |text"},
      {"[node1:4]:Traceback", "host=node1 |Traceback"},
      {"[cuda:0] text", "|[cuda:0] text"},
      {"urllib3.exceptions.ProtocolError: text", "|urllib3.exceptions.ProtocolError: text"},
      {"(RayTrainWorker pid=4121, ip=10.0.0.12) text", "host=10.0.0.12 pid=4121 |text"},
      {"(Worker_TP3 pid=4121) ERROR 03-04 10:15:02 core.py:88] text",
       "rank=3 pid=4121 2000-03-04T10:15:02Z |text"},
      {"(Worker_PP1_TP3 pid=4121) text", "pid=4121 |text"},
      {"[2025-03-27 06:41:02 TP9] text", "rank=9 2025-03-27T06:41:02Z |text"},
      {"[2025-03-27 06:41:02 DP1 TP0] text", "2025-03-27T06:41:02Z |text"},
      {"[rank11]:[E304 10:15:02.908271257 ProcessGroupNCCL.cpp:629] [Rank 3] Watchdog",
       "rank=11 2000-03-04T10:15:02Z |[Rank 3] Watchdog"},
      {"[E ProcessGroupNCCL.cpp:475] [Rank 3] Watchdog caught", "|[Rank 3] Watchdog caught"},
      {"W0304 10:15:09.182000 4100 torch/distributed/run.py:982] text", "2000-03-04T10:15:09.182Z |text"},
      {"[2026-03-04 10:15:02] gpu012:4121:4203 [3] alloc.h:62 NCCL WARN x",
       "host=gpu012 pid=4121 2026-03-04T10:15:02Z |alloc.h:62 NCCL WARN x"},
      {"worker-1: [rank2]: text", "label=worker-1 rank=2 |text"},
      {"[pod/train-0/main] text", "source=pod/train-0/main |text"},
      {"srun: error: gpu012: task 1: Killed", "|srun: error: gpu012: task 1: Killed"},
      {"[ 8123.456789] [ T1946] MSG", "1970-01-01T02:15:23.456789Z kernel |MSG"},
      {"<4>[ 8123.456789] mlx5_core0: MSG", "1970-01-01T02:15:23.456789Z kernel |mlx5_core0: MSG"},
      {"kern  :warn  : 2026-03-03T02:14:07,456789+00:00 MSG", "2026-03-03T02:14:07.456789Z kernel |MSG"},
      {"4,5120,8123456789,-,caller=T1;MSG", "1970-01-01T02:15:23.456789Z kernel |MSG"},
      {"Mar  3 02:14:07 gpu07 kernel: [ 8123.456789] MSG", "host=gpu07 2000-03-03T02:14:07Z kernel |MSG"},
      {"<4>1 2026-03-03T02:14:07.456789Z gpu07 kernel - - - MSG",
       "host=gpu07 2026-03-03T02:14:07.456789Z kernel |MSG"},
      {"gpu07: [Tue Mar  3 02:14:07 2026] MSG", "host=gpu07 2026-03-03T02:14:07Z kernel |MSG"},
      {"[  +0.000722] MSG", "kernel |MSG"},
  };
  for (const auto& one : cases) CHECK(told(unwrap(one.first)) == one.second);
}

TEST_CASE("a message that lands behind another is a message of its own") {
  CHECK(
      told_messages("3:  9%|#| 9/99 [00:01<00:09, 9it/s]\r 10%|#| 10/99 [00:01<00:09, 9it/s][rank7]: Boom") ==
      "task=3 | 9%|#| 9/99 [00:01<00:09, 9it/s]\ntask=3 | 10%|#| 10/99 [00:01<00:09, 9it/s]\ntask=3 rank=7 "
      "|Boom\n");
  CHECK(told_messages("[rank1]: a[rank2]: b") == "rank=1 |a\nrank=2 |b\n");
  CHECK_CONTAINS(told_messages("Loading... gpu01:41:42 [0] NCCL INFO x"), "host=gpu01 pid=41 |NCCL INFO x");
  CHECK_CONTAINS(told_messages("kern.log:Mar  3 02:14:07 gpu07 kernel: MSG"),
                 "host=gpu07 2000-03-03T02:14:07Z kernel |MSG");
}

TEST_CASE("records are decoded and fragments joined, and every line keeps its number") {
  CHECK(decode_records("T stderr P a\nT stdout F other\nT stderr F b\nend") ==
        "T stderr P ab\nT stdout F other\n\nend");
  CHECK(decode_records(
            R"({"log":"peer\u003c1\u003e \u001b[31mx\n","stream":"stderr","time":"2026-03-04T10:15:02Z"})") ==
        "2026-03-04T10:15:02Z stderr F peer<1> x");
  CHECK(
      decode_records(
          R"({"MESSAGE":[104,105],"_HOSTNAME":"gpu07","__REALTIME_TIMESTAMP":"1772504047000000","_SOURCE_MONOTONIC_TIMESTAMP":"5000001"})") ==
      "2026-03-03T02:14:07Z gpu07 kernel: [5.000001] hi");
}

}  // namespace gpuforensics::scan
