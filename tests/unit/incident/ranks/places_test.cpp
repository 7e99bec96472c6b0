#include "unit/incident/logs.hpp"

namespace gpuforensics::attribute {
namespace {

std::string hosts_of_log(const std::string& log) {
  return base::join(analyse_texts({{"job.log", log}}).verdict.workload.hosts, " ");
}

std::string start_up_of(int ranks) {
  std::string log;
  for (int round = 0; round < 2; ++round) {
    for (int rank = 0; rank < ranks; ++rank) log += init_line(rank, ranks);
  }
  return log;
}

}  // namespace

TEST_CASE("a torn line makes no host") {
  for (const std::string torn :
       {"gpu02:104:104 [0] NCCL INFO via NET/IB/1/GDRDgpu01:101:101", "2gpu01:101:101", "gpu0gpu01:999:999",
        "pu01:101:101", "gp1:101:101", "done.gpu01:101:101"}) {
    CAPTURE(torn);
    CHECK(hosts_of_log(start_up_of(8) + torn + " [1] NCCL INFO cudaDriverVersion 12020\n") == "gpu01 gpu02");
  }
}

TEST_CASE("a host that says little is still a host, even with another's pid") {
  CHECK(hosts_of_log(start_up_of(8) + "gpu11:101:101 [1] NCCL INFO cudaDriverVersion 12020\n") ==
        "gpu01 gpu02 gpu11");
}

TEST_CASE("a torn line makes no rank") {
  std::string log = "world_size=8\n";
  for (int task = 0; task < 8; ++task) log += fmt::format("{0}: [rank{0}]: step 1/9 loss=2.5\n", task);
  const Analysis analysis = analyse_texts({{"job.log", log + "31: step 2/9 loss=2.5\n"}});
  CHECK(analysis.attempt()->ranks.size() == 8);
}

TEST_CASE("one named host does not take every rank, and its second name is no further node") {
  std::string log;
  for (int rank = 0; rank < 4; ++rank) log += fmt::format("[rank{}]: {}", rank, out_of_memory);
  log +=
      "Root Cause (first observed failure):\n[0]:\n  time      : 2026-02-03_10:00:00\n  host      : "
      "blade2.hsn\n"
      "  rank      : 3 (local_rank: 1)\n  exitcode  : 1 (pid: 4103)\n"
      "srun: error: gpu[01-02]: tasks 0-1: Exited with exit code 1\n";
  const Verdict verdict = analyse_texts({{"slurm-540.out", log}}).verdict;
  CHECK_CONTAINS(verdict.summary, "Ranks 0-3 ran out");
  CHECK(verdict.workload.hosts == std::vector<std::string>{"gpu01", "gpu02"});
}

TEST_CASE("a pod that its kubelet refused stands for its node only where some file names that node") {
  Files files{{"describe.txt",
               "Name:         lm-0\nNamespace:    team\nStatus:       Failed\nReason:       "
               "UnexpectedAdmissionError\n"
               "Message:      Pod Allocate failed due to error creating nvml.Device 5: nvml: GPU is lost\n"},
              {"pods.txt",
               "NAME   READY   STATUS                     RESTARTS   AGE\n"
               "lm-0   0/1     UnexpectedAdmissionError   0          4s\n"}};
  const Verdict unplaced = analyse_texts(files).verdict;
  CHECK(unplaced.root_cause.place.host == "");
  CHECK(unplaced.exclude_hosts.empty());

  files["wide.txt"] =
      "NAME   READY   STATUS                     RESTARTS   AGE   IP       NODE\n"
      "lm-0   0/1     UnexpectedAdmissionError   0          4s    <none>   gpu07\n";
  CHECK(analyse_texts(files).verdict.exclude_hosts == std::vector<std::string>{"gpu07"});
}

TEST_CASE("Gloo's largest group gives a silent rank its log, and the names of the others its host") {
  const auto joined = [](int rank, int peers) {
    return fmt::format("[Gloo] Rank {} is connected to {} peer ranks.\n", rank, peers);
  };
  const Analysis analysis = analyse_texts({{"hop-01.log", joined(0, 3) + joined(0, 1) + "rank 0 on hop-01\n"},
                                           {"hop-02.log", joined(1, 3) + joined(1, 1)},
                                           {"hop-03.log", joined(2, 3) + joined(0, 1)},
                                           {"hop-04.log", joined(3, 3) + joined(1, 1)}});
  CHECK(analysis.attempt()->world_size == 4);
  const incident::RankInfo& silent = analysis.attempt()->ranks.at(base::Rank{2});
  CHECK(silent.file == "hop-03.log");
  CHECK(silent.place.host == "hop-03");
}

}  // namespace gpuforensics::attribute
