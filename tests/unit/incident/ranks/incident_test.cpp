#include "base/time.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

const std::string lost_gpu = "NVRM: Xid (PCI:0000:2a:00): 79, GPU has fallen off the bus.\n";

std::string cause_time(const Files& files, const bundle::Overrides& overrides = {}) {
  const auto time = analyse_texts(files, overrides).verdict.root_cause.time.utc();
  return time ? base::format_time(*time, "%Y-%m-%d %H:%M:%S") : "none";
}

std::string failed_run(std::string_view hour, std::string_view error) {
  return fmt::format(
      "W0304 {0}:00:00.100000 41 run.py:9] Setting OMP_NUM_THREADS environment variable for each process\n"
      "2026-03-04 {0}:01:00 step 1/9\n[rank1]: Traceback (most recent call last):\n[rank1]: {1}\n"
      "E0304 {0}:02:00.100000 41 api.py:9] failed (exitcode: 1) local_rank: 1 (pid: 42) of binary: python\n",
      hour, error);
}

}  // namespace

TEST_CASE("ranks are mapped to host, pid, GPU, PCI address and NIC") {
  std::string log;
  for (int rank = 0; rank < 8; ++rank) log += init_line(rank, 8);
  log +=
      "gpu02:105:105 [1] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_4:1/IB [RO]; OOB eth0:10.0.0.2<0>\n"
      "gpu02:105:105 [1] NCCL INFO Channel 00/0 : 5[1] -> 1[1] [send] via NET/IB/1/GDRDMA\n"
      "gpu02:105:105 [1] NCCL INFO comm 0x9 rank 1 nranks 2 cudaDev 1 nvmlDev 1 busId 2a000 commId 0xdef - "
      "Init COMPLETE\n";
  const Analysis analysis = analyse_texts({{"job", log}});
  const extract::Place& place = analysis.attempt()->ranks.at(base::Rank{5}).place;
  CHECK(fmt::format("{} {} {} {} {}", place.host, *place.pid, *place.gpu, place.pci->text(), place.nic) ==
        "gpu02 105 1 0000:2a:00.0 mlx5_4");
  CHECK(analysis.verdict.workload.ranks == 8);
  CHECK(analysis.incident.addresses.at("10.0.0.2") == "gpu02");
}

TEST_CASE("a group's rank, a local rank and a task are not taken for the global rank") {
  const std::string error = "RuntimeError: CUDA out of memory.\n";
  CHECK(blame_in({{"job", "1: [default3]:" + error}}) == Blamed{.cause = "cuda_oom"});
  CHECK(blame_in({{"job", "1: [default2]:[rank10]: step 1\n1: [default3]:" + error}}) ==
        Blamed{.cause = "cuda_oom", .rank = 11});
  CHECK(blame_in({{"job", "0: step 1\n3: " + error}}) == Blamed{.cause = "cuda_oom", .rank = 3});
  CHECK(blame_in({{"job", "0: world_size=16\n1: " + error}}) == Blamed{.cause = "cuda_oom"});
  CHECK(blame_in({{"logs/rank_7.log", error}}) == Blamed{.cause = "cuda_oom", .rank = 7});
  // Two communicators of two ranks each, and no world.
  const std::string pairs =
      init_line(0, 2) + init_line(1, 2) + base::replace_all(init_line(1, 2, 200), "gpu01", "gpu02");
  CHECK(blame_in({{"job", pairs + "gpu02:201:201 [1] a.cc:1 NCCL WARN Cuda failure 'out of memory'\n"}}) ==
        Blamed{.cause = "cuda_oom", .host = "gpu02"});
}

TEST_CASE("a launcher places only the ranks that it can have started") {
  const std::string summary =
      "  time      : 2026-03-04_10:15:09\n  host      : gpu02\n  rank      : 5 (local_rank: 1)\n  exitcode  "
      ": -15 (pid: 7)\n";
  CHECK(blame_in({{"slurm-1.out", "[rank4]: RuntimeError: CUDA out of memory.\n" + summary}}) ==
        Blamed{.cause = "cuda_oom", .host = "gpu02", .rank = 4});
  CHECK(blame_in({{"slurm-1.out", "[rank3]: RuntimeError: CUDA out of memory.\n" + summary}}) ==
        Blamed{.cause = "cuda_oom", .rank = 3});
}

TEST_CASE("node evidence gets its host from its text, its folder or its name, and is never guessed") {
  CHECK(blame_in({{"a", "Mar  3 02:14:07 gpu07.example.com kernel: " + lost_gpu}}) ==
        Blamed{.cause = "gpu_off_bus", .host = "gpu07"});
  CHECK(blame_in({{"gpu07/dmesg.txt", lost_gpu}}) == Blamed{.cause = "gpu_off_bus", .host = "gpu07"});
  CHECK(blame_in({{"dmesg-gpu07.log", lost_gpu}}) == Blamed{.cause = "gpu_off_bus", .host = "gpu07"});
  CHECK(blame_in({{"run2/dmesg-xid79.log", lost_gpu}}) == Blamed{.cause = "gpu_off_bus"});
  CHECK(blame_in({{"dmesg", lost_gpu}, {"job", init_line(1, 8) + init_line(5, 8) + timeout_line(1)}}) ==
        Blamed{.cause = "gpu_off_bus"});
  CHECK(blame_in({{"dmesg", lost_gpu}, {"job", init_line(0, 2) + init_line(1, 2) + timeout_line(0)}}) ==
        Blamed{.cause = "gpu_off_bus", .host = "gpu01", .rank = 1});
}

TEST_CASE("stamps are related to UTC by the best evidence there is") {
  const std::string local = "[Wed Mar  4 11:00:00 2026] " + lost_gpu;
  CHECK(cause_time({{"gpu01/dmesg", local}}) == "2026-03-04 11:00:00");
  CHECK(cause_time({{"gpu01/dmesg", local}}, {.tz = "Asia/Tokyo"}) == "2026-03-04 02:00:00");
  CHECK(cause_time({{"gpu01/dmesg", local}}, {.clock_offsets = {{"gpu01", -90}}}) == "2026-03-04 10:58:30");
  CHECK(cause_time(
            {{"gpu01/dmesg", local}, {"gpu01/journal", "2026-03-04T09:00:00+0100 gpu01 kernel: hello\n"}}) ==
        "2026-03-04 10:00:00");
  CHECK(cause_time({{"dmesg", "[ 8123.456789] " + lost_gpu}}) == "none");
  CHECK(cause_time({{"gpu01/dmesg", "[  160.000000] " + lost_gpu},
                    {"gpu01/syslog", "2026-03-04T09:00:00+00:00 gpu01 kernel: [  100.000000] hello\n"}}) ==
        "2026-03-04 09:01:00");
  // The year is the job's, across New Year too.
  CHECK(cause_time({{"syslog", "Dec 31 23:59:58 gpu01 kernel: " + lost_gpu},
                    {"job", "2026-01-01 00:00:01 RuntimeError: CUDA error: unspecified launch failure\n"}}) ==
        "2025-12-31 23:59:58");
  CHECK(cause_time({{"syslog", "Dec 31 23:59:58 gpu01 kernel: " + lost_gpu}}) == "none");
}

TEST_CASE("a host whose clock is wrong is corrected by the steps that all ranks log, and that is recorded") {
  Files files;
  for (int host = 0; host < 3; ++host) {
    std::string& log = files[fmt::format("node{}.log", host)] = init_line(4 * host, 12);
    for (int step = 1; step <= 5; ++step) {
      log += fmt::format("2026-03-04 {}:0{}:{:02} [rank {}] step {}/9\n", host == 2 ? 19 : 10, step,
                         host == 1 ? 40 : 0, 4 * host, step);
    }
  }
  const Analysis analysis = analyse_texts(files);
  CHECK(analysis.incident.attempts.size() == 1);
  std::map<std::string, std::string> clocks;
  for (const incident::HostClock& clock : analysis.incident.clocks)
    clocks[clock.host] = fmt::format("{} {}", clock.zone, base::to_seconds(clock.offset));
  // With three different clocks the middle one is the reference.
  CHECK(clocks["gpu01"] == "UTC 40");
  CHECK(clocks["gpu02"] == "UTC 0");
  CHECK(clocks["gpu03"] == "+09:00 40");
}

TEST_CASE("the verdict is about the first attempt that failed, and says when the latest differs") {
  const std::string first = failed_run("10", "KeyError: 'lr'");
  const std::string second = failed_run("11", "RuntimeError: CUDA out of memory.");
  const Files requeued{{"slurm-7-b.log", first}, {"slurm-7-a.log", second}};
  for (const Files& files : {Files{{"job", first + second}}, requeued}) {
    const Verdict verdict = analyse_texts(files).verdict;
    CHECK(verdict.workload.attempts == 2);
    CHECK(verdict.sub_domain == "exception");
    CHECK(verdict.latest_failure_differs);
    CHECK(verdict.other_attempts.at(0).sub_domain == "cuda_oom");
    CHECK(blame_in(files, {.attempt = "last"}) == Blamed{.cause = "cuda_oom", .rank = 1});
    CHECK_CONTAINS(test::error_from([&] { blame_in(files, {.attempt = "3"}); }), "shows 2 attempts");
  }
  CHECK(blame_in({{"job", first + second}}, {.attempt = "2", .since = "2026-03-04 10:30"}) ==
        Blamed{.cause = "cuda_oom", .rank = 1});
  CHECK(blame_in({{"job", first + second}}, {.since = "2026-03-04 10:30"}) ==
        Blamed{.cause = "cuda_oom", .rank = 1});
}

TEST_CASE("an attempt ends with its own last line, and an event never ends before it begins") {
  const Analysis analysis =
      analyse_texts({{"job", failed_run("10", "KeyError: 'lr'") + failed_run("11", "KeyError: 'lr'")}});
  CHECK(base::format_time(*analysis.incident.attempts.at(0).end.nominal, "%H:%M") == "10:02");
  CHECK(std::ranges::count(analysis.incident.events, "python.exception", &incident::PlacedEvent::kind) == 2);
  for (const auto& event : analysis.incident.events) CHECK((event.last_time.nominal >= event.time.nominal));
}

TEST_CASE("two nodes' logs, one after the other in a file, are one attempt") {
  const std::string other_node = base::replace_all(
      failed_run("10", "RuntimeError: Connection closed by peer [10.0.0.1]:4"), "rank1", "rank9");
  CHECK(analyse_texts({{"job", failed_run("10", "KeyError: 'lr'") + other_node}}).verdict.workload.attempts ==
        1);
}

TEST_CASE("records of several jobs are refused until one is picked") {
  const Files files{{"sacct",
                     "JobID|State|ExitCode|Start|End|NodeList\n7|TIMEOUT|0:0|2026-03-04T08:00:01|2026-03-"
                     "04T09:00:01|gpu01\n"
                     "8|PREEMPTED|0:0|2026-03-04T10:00:01|2026-03-04T11:00:01|gpu01\n"}};
  CHECK_CONTAINS(test::error_from([&] { blame_in(files); }), "2 jobs: 7, 8");
  CHECK(blame_in(files, {.job = "8"}) == Blamed{.cause = "preempted"});
  CHECK_CONTAINS(test::error_from([&] { blame_in(files, {.job = "9"}); }), "nothing on job 9");
}

}  // namespace gpuforensics::attribute
