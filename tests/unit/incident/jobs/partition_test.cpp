#include "unit/incident/logs.hpp"

namespace gpuforensics::attribute {

TEST_CASE("names tell jobs apart where the content cannot") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"slurm-8811.out slurm-8811.err slurm-8812.out", "8811 8812"},
      {"slurm-11.out old/slurm-12.err.gz", "11 12"},
      {"slurm-8811_0.out slurm-8811_1.out slurm-8811.out", "8811_0 8811_1"},
      {"fit-8811_3.out fit-8811_3.err fit-8811_4.out", "8811_3 8811_4"},
      {"run_8811.log run_8812.log", "8811 8812"},
      {"8811.out 8811.err 8812.err", "8811 8812"},
      {"out/8811.out err/8811.err out/8812.out", "8811 8812"},
      {"fit-4417800.out fit-4417841.out", "4417800 4417841"},
      {"llama_25021935.out qwen_25028697.out", "25021935 25028697"},
      {"amg-32n-502-iter-3.out amg-32n-503-iter-4.out", "502 503"},
      {"fit.o8811 fit.e8811 fit.o8812.3", "8811 8812_3"},
      {"8811.pbs01.OU 8811.pbs01.ER 8812.pbs01.OU", "8811 8812"},
      {"job-8811/rank0.log job-8811/rank1.log job-8812/rank0.log", "8811 8812"},
      {"logs/8811/0/stderr.log logs/8811/1/stderr.log logs/8812/0/stderr.log", "8811 8812"},
      {"slurm-8811.out llama-8811.log llama-8790.log", "8790 8811"},
      {"2026-03-04/10-15-02/train.log 2026-03-04/14-00-41/train.log",
       "2026-03-04/10-15-02 2026-03-04/14-00-41"},
      {"2026-03-04/train.log 2026-03-05/train.log", "2026-03-04 2026-03-05"},
      {"job1.log job2.log", "job1.log job2.log"},
      {"run1/train.log run2/train.log", "run1 run2"},
      {"lr1e-4.log lr1e-5.log", "lr1e-4.log lr1e-5.log"},
      {"sft.log dpo.log orpo.log", "dpo.log orpo.log sft.log"},
  };
  for (const auto& item : cases) {
    CAPTURE(item.first);
    CHECK(jobs_by_names_alone(item.first) == item.second);
  }
}

TEST_CASE("numbers that count something else make no further job") {
  for (const std::string names : {
           "slurm-8811.out slurm-8811.err slurm-8811-rank3.out slurm-8811.0.out",
           "slurm-8811.out exp-1234/train.log",
           "slurm-0.out slurm-1.out slurm-2.out",
           "rank-1021.out rank-1022.out worker_4411.err worker_4412.err",
           "train-0.out train-1021.out train-1022.out",
           "0/stderr.log 1021/stderr.log 1022/stderr.log",
           "dgx-1043.out dgx-1044.out nid001234.out nid001235.out",
           "nccl.gpu01.41233.log nccl.gpu01.41234.log train.41233.log train.41234.log",
           "10.0.0.101.out 10.0.0.102.out ip-10-0-0-103.err",
           "nccl_41233.log nccl_41234.log",
           ("worker-0123456789abcdef0123456789abcdef-01000000-4411.out "
            "worker-fedcba9876543210fedcba9876543210-01000000-4412.out"),
           "train.log train.log.1 train.log.2.gz train_err.txt",
           "attempt_0/0/stderr.log attempt_0/1/stderr.log attempt_1/0/stderr.log",
           "llama-master-0.log llama-worker-0.log llama-worker-1.log",
           "trainer-x7k2p.log trainer-9fj4s.log trainer-b2c8d.log",
           "train_20260304_101502_rank0.log train_20260304_101503_rank1.log",
       }) {
    CAPTURE(names);
    const std::string jobs = jobs_by_names_alone(names);
    CHECK_LACKS(jobs, " ");
  }
}

TEST_CASE("an id in the text outranks the name") {
  CHECK(partition_of({{"a.log", cancelled_line("7")}, {"b.log", cancelled_line("8")}}) ==
        "7: a.log; 8: b.log");
  CHECK(partition_of({{"run_1001.log", cancelled_line("7")}, {"run_1002.log", cancelled_line("7")}}) ==
        "7: run_1001.log run_1002.log");
  CHECK(partition_of({{"a.log", "PBS_JOBID=41.pbs01\n" + steps_at(4, 10)},
                      {"b.log", "SLURM_JOB_ID=42\n" + steps_at(4, 10)}}) == "41: a.log; 42: b.log");
  // One file shows what the number in all their names is.
  CHECK(partition_of(
            {{"fit-12.out", cancelled_line("12")}, {"fit-13.out", out_of_memory}, {"fit-14.out", ""}}) ==
        "12: fit-12.out; 13: fit-13.out; 14: fit-14.out");
  // An array's task goes by a plain id of its own.
  CHECK(partition_of({{"slurm-8811_3.out", cancelled_line("8814")},
                      {"task.log", "SLURM_JOB_ID=8814\n" + steps_at(4, 9)},
                      {"slurm-8811_4.out", cancelled_line("8815")}}) ==
        "8811_3: slurm-8811_3.out task.log; 8811_4: slurm-8811_4.out");
  CHECK(partition_of({{"fit-8811_0.out", cancelled_line("8811")},
                      {"fit-8811_1.out", cancelled_line("8811")}}) == "8811: fit-8811_0.out fit-8811_1.out");
}

TEST_CASE("logs without an id are told apart by their times, ranks and GPUs") {
  CHECK(partition_of({{"sft.log", steps_at(4, 10)}, {"dpo.log", steps_at(4, 11, 7)}}) ==
        "dpo.log: dpo.log; sft.log: sft.log");
  CHECK(partition_of({{"fit-1.log", steps_at(4, 10)}, {"fit-2.log", steps_at(4, 12, 20)}}) ==
        "fit-1.log: fit-1.log; fit-2.log: fit-2.log");
  const std::string rank0 = "[rank0]: " + std::string(out_of_memory);
  CHECK(partition_of({{"gpu01.log", rank0}, {"gpu02.log", rank0}}) ==
        "gpu01.log: gpu01.log; gpu02.log: gpu02.log");
  // The same GPUs and the same communicator id, as NCCL_COMM_ID makes it, but other processes.
  CHECK(partition_of({{"with.log", init_line(0, 8) + init_line(1, 8)},
                      {"without.log", init_line(0, 8, 500) + init_line(1, 8, 500)}}) ==
        "with.log: with.log; without.log: without.log");
}

TEST_CASE("the files of one job stay together") {
  const std::vector<Files> cases = {
      // Its nodes are in two zones.
      {{"hop-01.log", steps_at(4, 10)}, {"hop-02.log", steps_at(4, 19)}},
      // One rank fell silent hours before the other timed out.
      {{"rank1.log", steps_at(4, 6)}, {"rank0.log", timeout_line(0)}},
      // It hung until somebody cancelled it.
      {{"train.log", steps_at(4, 2)}, {"slurm-7.out", cancelled_line("7")}},
      // The scheduler's zone is not the container's.
      {{"train.log", steps_at(4, 19)}, {"slurm-7.out", cancelled_line("7")}},
      // A communicator spans them.
      {{"run_4001.log", init_line(0, 8)}, {"run_4002.log", init_line(5, 8)}},
      // The numbers are pids.
      {{"train_41233.log", steps_at(4, 10, 0, "[rank0]: ")},
       {"train_41234.log", steps_at(4, 10, 0, "[rank1]: ")}},
      // The numbers are the hosts'.
      {{"kiwi-101.out", timeout_line(3)}, {"kiwi-102.out", timeout_line(9)}},
      // Its log is rotated at midnight.
      {{"train-20260304.log", steps_at(4, 23, 56)}, {"train-20260305.log", steps_at(5, 0)}},
      // It was requeued.
      {{"8811/first.log", steps_at(4, 10)}, {"8811/second.log", steps_at(5, 12, 20)}, {"slurm-8811.out", ""}},
      {{"attempt_0/train.log", steps_at(4, 10)}, {"attempt_1/train.log", steps_at(5, 12, 20)}},
      // A copy was kept.
      {{"a/train.log", steps_at(4, 10, 0, "[rank0]: ")}, {"b/train.log", steps_at(4, 10, 0, "[rank0]: ")}},
  };
  for (const Files& files : cases) {
    CAPTURE(files.begin()->first);
    const auto jobs = jobs_in(files);
    REQUIRE(jobs.size() == 1);
    CHECK(jobs.front().files.size() == files.size());
  }
}

TEST_CASE("among several jobs, a piece goes with the one that it is tied to") {
  CHECK(partition_of({{"slurm-1.out", steps_at(4, 10)},
                      {"slurm-2.out", steps_at(6, 12, 20)},
                      {"ranks/rank0.log", steps_at(6, 12, 20, "[rank0]: ")},
                      {"ranks/rank1.log", steps_at(6, 12, 20, "[rank1]: ")}}) ==
        "1: slurm-1.out; 2: ranks/rank0.log ranks/rank1.log slurm-2.out");
  CHECK(partition_of({{"gpu01/sft.log", steps_at(4, 10, 0, "[rank0]: ")},
                      {"gpu02/sft.log", steps_at(4, 10, 0, "[rank1]: ")},
                      {"gpu01/dpo.log", steps_at(6, 12, 0, "[rank0]: ")},
                      {"gpu02/dpo.log", steps_at(6, 12, 0, "[rank1]: ")}}) ==
        "gpu01/dpo.log: gpu01/dpo.log gpu02/dpo.log; gpu01/sft.log: gpu01/sft.log gpu02/sft.log");
}

TEST_CASE("runs that follow each other at once, or differ in size, are several") {
  const auto long_run = [](int minute) { return steps_at(4, 10, minute) + steps_at(4, 10, minute + 3); };
  CHECK(jobs_in({{"fit_gpu1_amp.txt", long_run(0)}, {"fit_gpu8_amp.txt", long_run(6)}}).size() == 2);
}

TEST_CASE("one id in two folders is two jobs, unless one is a copy") {
  const Files files{{"east/slurm-7.out", steps_at(4, 10) + out_of_memory},
                    {"west/slurm-7.out", cancelled_line("7")}};
  CHECK(partition_of(files) == "east: east/slurm-7.out; west: west/slurm-7.out");
  CHECK(analyse_texts(files, {.job = "west"}).verdict.workload.id == "7");
  CHECK_CONTAINS(test::error_from([&] { blame_in(files, {.job = "7"}); }), "several jobs have the id 7");
  CHECK(jobs_in({{"east/slurm-7.out", out_of_memory}, {"copy/slurm-7.out", out_of_memory}}).size() == 1);
}

TEST_CASE("a job that only a node's syslog mentions is no further job, and has no part in the verdict") {
  const std::string syslog =
      "2026-03-04T09:00:00+00:00 gpu01 kernel: NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.90.07  "
      "Fri\n"
      "2026-03-04T10:15:00+00:00 gpu01 slurmstepd[991]: " +
      cancelled_line("6");
  const Files files{{"slurm-7.out", steps_at(4, 11) + out_of_memory}, {"gpu01/journal.txt", syslog}};
  CHECK(blame_in(files).cause == "cuda_oom");
  CHECK(analyse_texts(files).verdict.workload.attempts == 1);
}

TEST_CASE("a log without an id gets that of the record which covers it") {
  const std::string sacct =
      "JobID|State|ExitCode|Start|End|NodeList\n"
      "7|FAILED|1:0|2026-03-04T10:00:01|2026-03-04T10:30:01|gpu01\n"
      "8|TIMEOUT|0:0|2026-03-05T10:00:01|2026-03-05T11:00:01|gpu01\n";
  CHECK(partition_of({{"sacct.txt", sacct}, {"sft.log", steps_at(4, 10)}}) == "7: sft.log; 8: ");
  CHECK(blame_in({{"sacct.txt", sacct}, {"sft.log", steps_at(4, 10) + out_of_memory}}).cause == "cuda_oom");
}

}  // namespace gpuforensics::attribute
