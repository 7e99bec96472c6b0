#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

/// Eight ranks, each with a log of its own that shows its start and five steps.
Files stepping_job() {
  Files files;
  for (int rank = 0; rank < 8; ++rank) {
    std::string& log = files[fmt::format("rank{}.log", rank)] = init_line(rank, 8);
    for (int step = 1; step <= 5; ++step)
      log += fmt::format("2026-03-04 10:0{}:00 [rank {}] step {}/99\n", step, rank, step);
  }
  return files;
}

Files all_time_out_but(std::initializer_list<int> silent) {
  Files files = stepping_job();
  for (int rank = 0; rank < 8; ++rank) {
    if (std::find(silent.begin(), silent.end(), rank) == silent.end())
      files[fmt::format("rank{}.log", rank)] += timeout_line(rank);
  }
  return files;
}

std::string status_line(int rank, std::string_view group, int group_rank, int sequence, int enqueued) {
  const std::string what =
      sequence > 0 ? fmt::format("failure detected by watchdog at work sequence id: {} PG status:", sequence)
                   : "Received a dump signal due to a collective timeout from  rank 0.";
  return fmt::format(
      "[rank{}]:[E304 10:15:02.1 a.cpp:6] [PG ID 1 PG GUID {} Rank {}] {} last enqueued work: {}, last "
      "completed work: {}\n",
      rank, group, group_rank, what, enqueued, sequence > 0 ? sequence - 1 : enqueued);
}

std::string failed_transfer(int from, int to) {
  return fmt::format(
      "gpu0{}:1:1 [0] ib.cc:1 NCCL WARN NET/IB : Got completion from peer 10.0.0.{}<4> with status=12 "
      "opcode=0 hca mlx5_1\n",
      from, to);
}

}  // namespace

TEST_CASE("the one rank that went quiet is named") {
  CHECK(blame_in(all_time_out_but({6})) == Blamed{.cause = "rank_stalled", .host = "gpu02", .rank = 6});
  CHECK(blame_in(all_time_out_but({})) == Blamed{.cause = "ambiguous"});
  CHECK(blame_in(all_time_out_but({1, 2, 6})) == Blamed{.cause = "ambiguous"});
  CHECK(blame_in(all_time_out_but({4, 5, 6, 7})) == Blamed{.cause = "ambiguous", .host = "gpu02"});
}

TEST_CASE("several quiet ranks are all named, unless the launcher gave them no time to time out") {
  Files files = all_time_out_but({1, 6});
  CHECK(summary_in(files) == "Ranks 1,6 on gpu[01-02] went quiet while ranks 0,2-5,7 waited in ALLREDUCE.");
  files["launcher.log"] = "W0304 10:16:03.182000 90 api.py:897] Sending process 101 closing signal SIGTERM\n";
  CHECK(blame_in(files) == Blamed{.cause = "rank_stalled", .host = "gpu01", .rank = 1});
  files["launcher.log"] = "W0304 10:15:03.182000 90 api.py:897] Sending process 101 closing signal SIGTERM\n";
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("a rank that began to wait only after the others had given up came too late") {
  Files files = all_time_out_but({6});
  files["rank6.log"] += timeout_line(6, "10:31:00");
  CHECK(blame_in(files) == Blamed{.cause = "rank_stalled", .host = "gpu02", .rank = 6});
}

TEST_CASE("losing the store does not show that a rank was waiting") {
  Files files = all_time_out_but({6});
  files["rank6.log"] +=
      "[rank6]:[W304 10:15:04.1 TCPStore.cpp:125] [c10d] recvValue failed on SocketImpl(fd=3): failed to "
      "recv\n";
  CHECK(blame_in(files) == Blamed{.cause = "rank_stalled", .host = "gpu02", .rank = 6});
}

TEST_CASE("a rank that timed out inside a collective did not stay away, however far behind it is") {
  Files files = stepping_job();
  for (int rank = 0; rank < 8; ++rank) {
    const int sequence = rank == 1 ? 4 : 9;
    files[fmt::format("rank{}.log", rank)] +=
        timeout_line(rank, "10:15:02", rank, sequence, "BROADCAST") +
        status_line(rank, "0(default_pg)", rank, sequence, sequence + 1);
  }
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
  CHECK_CONTAINS(summary_in(files),
                 "no rank stayed away, but rank 1 entered BROADCAST number 4 in the default");
}

TEST_CASE("ranks that wait in different collectives are not reported as one") {
  std::string log = timeout_line(0, "10:15:02", 0, 12, "BROADCAST");
  for (int rank = 1; rank < 4; ++rank) log += timeout_line(rank, "10:15:02", rank, 49);
  CHECK_CONTAINS(summary_in({{"job", log}}),
                 "rank 0 entered BROADCAST number 12 and ranks 1-3 entered ALLREDUCE number 49");
}

TEST_CASE("with tensor, data and pipeline groups, every rank that waits for nobody is named") {
  // Rank 1 holds up its tensor peer and rank 6 its own. The rest wait in data groups or for a pipeline stage.
  Files files = stepping_job();
  const auto waits_in = [&](int rank, std::string_view group, int place, int sequence,
                            std::string_view call) {
    files[fmt::format("rank{}.log", rank)] += timeout_line(rank, "10:15:02", place, sequence, call) +
                                              status_line(rank, group, place, sequence, sequence);
  };
  waits_in(0, "1(tp)", 0, 30, "ALLREDUCE, NumelIn=8");
  waits_in(7, "4(tp)", 1, 30, "_ALLGATHER_BASE, NumelIn=64");
  waits_in(2, "5(dp)", 1, 30, "ALLREDUCE, NumelIn=512");
  waits_in(3, "6(dp)", 1, 30, "ALLREDUCE, NumelIn=256");
  waits_in(4, "9(pp)", 1, 12, "RECV");
  waits_in(5, "10(pp)", 1, 12, "RECV");
  for (int rank = 0; rank < 8; ++rank)
    files[fmt::format("rank{}.log", rank)] += status_line(rank, "0(default_pg)", rank, 0, 6);
  CHECK(summary_in(files) == "Ranks 1,6 on gpu[01-02] went quiet while ranks 0,2-5,7 waited.");
}

TEST_CASE("groups that share a GUID are not compared as one") {
  std::string log;
  for (int rank = 0; rank < 4; ++rank) {
    log += timeout_line(rank, "10:15:02", rank % 2, 7, rank < 2 ? "ALLREDUCE" : "BROADCAST") +
           status_line(rank, "3(split)", rank % 2, 7, 7);
  }
  CHECK(blame_in({{"job", log}}) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("PyTorch's own desync report names the ranks that never joined") {
  const std::string log = timeout_line(0) + timeout_line(3) +
                          "\t     [2] finished collective #6, but didn't join collective #7 (count from 1)\n";
  CHECK(blame_in({{"job", log}}) == Blamed{.cause = "rank_stalled", .rank = 2});
}

TEST_CASE("when all the others lose a peer, the one rank without last words is named, but no cause") {
  Files files = stepping_job();
  for (const int rank : {0, 1, 2, 3, 4, 6, 7}) {
    files[fmt::format("rank{}.log", rank)] +=
        fmt::format("[rank{}]: ncclRemoteError: A call failed possibly due to a network error\n", rank);
  }
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous", .host = "gpu02", .rank = 5});
  Files finished = files;
  finished["rank0.log"].insert(finished["rank0.log"].find("[rank0]: nccl"), "training complete\n");
  CHECK(analyse_texts(finished).verdict.root_cause.kind != "waits.rank_vanished");
  files.erase("rank5.log");
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("one rank that times out alone blames the other of two, but nobody among more") {
  const auto job = [](int others) {
    std::string log = "[rank0]: step 5/99\n" + timeout_line(1);
    for (int other = 0; other < others; ++other)
      log += fmt::format("W0304 10:15:09.182000 90 api.py:897] Sending process {} closing signal SIGTERM\n",
                         100 + other);
    return Files{{"job", log}};
  };
  CHECK(blame_in(job(1)) == Blamed{.cause = "rank_stalled", .rank = 0});
  CHECK(blame_in(job(7)) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("a log that is absent or cut short is a gap, and blames nobody") {
  Files files = all_time_out_but({});
  files["rank6.log"].resize(files["rank6.log"].find("step 3"));
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
  files.erase("rank6.log");
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
  CHECK(analyse_texts(files).verdict.gaps.at(0).ranks == std::vector{base::Rank{6}});
  // The lost log could be the culprit's, so another rank's silence no longer decides.
  files["rank1.log"] = stepping_job()["rank1.log"];
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("waits are followed through sub-groups to the rank that waits for nobody") {
  // Rank 6 holds up its own group, whose members hold up the world.
  Files files = stepping_job();
  for (int rank = 0; rank < 8; ++rank) {
    std::string& log = files[fmt::format("rank{}.log", rank)];
    if (rank < 4) log += timeout_line(rank) + status_line(rank, "0(default_pg)", rank, 7, 7);
    if (rank >= 4 && rank != 6)
      log += timeout_line(rank, "10:15:02", rank - 4, 30) + status_line(rank, "2(tp)", rank - 4, 30, 30);
    if (rank >= 4) log += status_line(rank, "0(default_pg)", rank, 0, 6);
  }
  CHECK(blame_in(files) == Blamed{.cause = "rank_stalled", .host = "gpu02", .rank = 6});
}

TEST_CASE("collective traces show the rank that is behind before any watchdog fires") {
  Files files = stepping_job();
  for (int rank = 0; rank < 8; ++rank) {
    for (int call = rank == 2 ? 1 : 0; call < 4; ++call) {
      files[fmt::format("rank{}.log", rank)] += fmt::format(
          "gpu0{0}:{1}:{1} [{2}] NCCL INFO AllReduce: opCount 0 sendbuff 0x1 recvbuff 0x1 count 8 datatype 9 "
          "op 0 root 0 comm 0x{1} [nranks=8] stream 0x5\n",
          rank / 4 + 1, 100 + rank, rank % 4);
    }
  }
  CHECK(blame_in(files) == Blamed{.cause = "none"});
  files["gpu01/smi.csv"] =
      "timestamp, index, utilization.gpu [%]\n2026/03/04 10:14:00.000, 0, 100 %\n2026/03/04 10:14:00.000, 1, "
      "100 %\n";
  CHECK(blame_in(files) == Blamed{.cause = "rank_stalled", .host = "gpu01", .rank = 2});
  CHECK(analyse_texts(files).verdict.terminal_state == TerminalState::hung);

  // Nobody can be so many collectives ahead of a rank that it waits for.
  for (auto& [name, log] : files) {
    if (!name.starts_with("rank") || name == "rank2.log") continue;
    const std::string trace = log.substr(log.rfind("gpu0"));
    for (int call = 0; call < 60; ++call) log += trace;
  }
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("the traces in a node's log that lost its end blame none of its ranks") {
  Files files;
  for (int rank = 0; rank < 8; ++rank) {
    std::string& log = files[fmt::format("node{}.log", rank / 4)] += init_line(rank, 8);
    for (int call = rank == 6 ? 1 : 0; call < 4; ++call) {
      log +=
          fmt::format("gpu0{0}:{1}:{1} [{2}] NCCL INFO AllReduce: opCount 0 root 0 comm 0x{1} [nranks=8]\n",
                      rank / 4 + 1, 100 + rank, rank % 4);
    }
  }
  for (int rank = 0; rank < 4; ++rank) files["node0.log"] += timeout_line(rank);
  CHECK(blame_in(files) == Blamed{.cause = "ambiguous", .host = "gpu02"});
  files["node1.log"] += timeout_line(4);
  CHECK(blame_in(files) == Blamed{.cause = "rank_stalled", .host = "gpu02", .rank = 6});
}

TEST_CASE("the odd collective is found by majority, and an even split blames no rank") {
  const auto job = [](int odd_below, std::string_view odd_call) {
    std::string log;
    for (int rank = 0; rank < 4; ++rank)
      log += timeout_line(rank, "10:15:02", rank, 7, rank < odd_below ? odd_call : "ALLREDUCE, NumelIn=8");
    return Files{{"job", log}};
  };
  CHECK(blame_in(job(1, "BROADCAST, NumelIn=8")) == Blamed{.cause = "collective_mismatch", .rank = 0});
  CHECK(blame_in(job(1, "ALLREDUCE, NumelIn=9")) == Blamed{.cause = "collective_mismatch", .rank = 0});
  CHECK(blame_in(job(2, "ALLREDUCE, NumelIn=9")) == Blamed{.cause = "collective_mismatch"});
  // Different groups may be at the same number with different work.
  CHECK(blame_in({{"job", timeout_line(0) + timeout_line(1) + timeout_line(2, "10:15:02", 0, 7, "BROADCAST") +
                              timeout_line(3, "10:15:02", 1, 7, "BROADCAST")}}) ==
        Blamed{.cause = "ambiguous"});
}

TEST_CASE("the host at one end of every failed transfer is named, but not either end of a single one") {
  std::string hosts;
  for (int host = 1; host <= 3; ++host)
    hosts += fmt::format("gpu0{0}:1:1 [0] NCCL INFO Bootstrap : Using eth0:10.0.0.{0}<0>\n", host);
  CHECK(blame_in({{"job", hosts + failed_transfer(1, 3) + failed_transfer(2, 3) + failed_transfer(3, 1)}}) ==
        Blamed{.cause = "transport", .host = "gpu03"});
  CHECK(blame_in({{"job", hosts + failed_transfer(1, 3) + failed_transfer(3, 1)}}) ==
        Blamed{.cause = "transport"});
  CHECK(blame_in({{"job", failed_transfer(1, 2) + failed_transfer(1, 3)}}) == Blamed{.cause = "transport"});
}

TEST_CASE("a name from a log never becomes part of a command") {
  const Verdict verdict =
      analyse_texts(
          {{"job",
            "mpirun noticed that process rank 1 with PID 2 on node a$(id) exited on signal 9 (Killed).\n"}})
          .verdict;
  CHECK(verdict.root_cause.place.host == "a$(id)");
  for (const Action& action : verdict.actions) CHECK_LACKS(action.command, "$(");
  for (const Gap& gap : verdict.gaps) CHECK_LACKS(gap.command, "$(");
}

}  // namespace gpuforensics::attribute
