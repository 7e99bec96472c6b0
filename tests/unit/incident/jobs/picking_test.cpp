#include <set>

#include "attribute/verdict/distant_repeats.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/json.hpp"
#include "unit/incident/logs.hpp"

namespace gpuforensics::attribute {
namespace {

std::string lost_gpu_on(std::string_view host) {
  return fmt::format(
      "2026-03-04T10:03:30+00:00 {} kernel: NVRM: Xid (PCI:0000:3b:00): 79, pid=1234, GPU has fallen off the "
      "bus.\n",
      host);
}

std::string failure_on(std::string_view host, std::string_view job) {
  return steps_at(4, 10) +
         "2026-03-04 10:03:31,000 ERROR RuntimeError: CUDA error: unspecified launch failure\n" +
         fmt::format("srun: error: {}: task 0: Exited with exit code 1\nsrun: Terminating StepId={}.0\n",
                     host, job);
}

std::string whole_verdict(const Files& files, const bundle::Overrides& overrides = {}) {
  return base::dump_json(to_json(analyse_texts(files, overrides).verdict, true));
}

}  // namespace

TEST_CASE("a picked job has the verdict that its files and its nodes' give alone") {
  const Files first{{"fit-501.out", failure_on("gpu01", "501")},
                    {"nodes/gpu01/kern.log", lost_gpu_on("gpu01")}};
  const Files second{{"fit-502.out", failure_on("gpu02", "502")}, {"fit-502.err", "nothing that is known\n"}};
  Files both = first;
  both.insert(second.begin(), second.end());
  CHECK(whole_verdict(both, {.job = "501"}) == whole_verdict(first));
  CHECK(whole_verdict(both, {.job = "502"}) == whole_verdict(second));
  const Blamed picked = blame_in(both, {.job = "501"});
  CHECK(picked.cause == "gpu_off_bus");
  CHECK(picked.host == "gpu01");
  CHECK_LACKS(whole_verdict(both, {.job = "502"}), "gpu01");
  CHECK_CONTAINS(test::error_from([&] { blame_in(both); }), "holds 2 jobs: 501, 502");
  CHECK_CONTAINS(test::error_from([&] { blame_in(both, {.job = "9"}); }),
                 "nothing on job 9, only on 501, 502");
}

TEST_CASE("a node's evidence goes to every job that ran on it, and a cluster's is cut by host") {
  Files files{{"fit-501.out", failure_on("gpu01", "501")},
              {"fit-502.out", failure_on("gpu01", "502")},
              {"fit-503.out", failure_on("gpu99", "503")}};
  for (int host = 1; host < 40; ++host) files["syslog"] += lost_gpu_on(fmt::format("gpu{:02}", host));
  const auto jobs = jobs_in(files);
  REQUIRE(jobs.size() == 3);
  for (const JobSummary& job : jobs) {
    CAPTURE(job.name);
    CHECK((job.runs.front().sub_domain == "gpu_off_bus") == (job.name != "503"));
  }
  CHECK_LACKS(whole_verdict(files, {.job = "501"}), "gpu02");
}

TEST_CASE("node evidence in a run's folder is that run's") {
  const Files files{{"a/slurm-1.out", failure_on("gpu01", "1")},
                    {"a/kern.log", lost_gpu_on("gpu01")},
                    {"b/slurm-2.out", failure_on("gpu01", "2")}};
  CHECK(partition_of(files) == "1: a/kern.log a/slurm-1.out; 2: b/slurm-2.out");
}

TEST_CASE("--job takes an id, an array, a folder or a log") {
  const Files files{{"runs/sft/train.log", steps_at(2, 10) + out_of_memory},
                    {"runs/dpo/train.log", steps_at(1, 12, 20)},
                    {"slurm-8811_3.out", cancelled_line("8814")},
                    {"slurm-8811_4.out", cancelled_line("8811")}};
  for (const char* name : {"runs/sft", "sft", "logs/runs/sft/", "runs/sft/train.log", "sft/train"}) {
    CAPTURE(name);
    const Verdict verdict = analyse_texts(files, {.job = name}).verdict;
    CHECK(verdict.sub_domain == "cuda_oom");
    CHECK(verdict.workload.id == "");
  }
  for (const char* id : {"8811_3", "8814", "8814.0"})
    CHECK(analyse_texts(files, {.job = id}).verdict.workload.id == "8811_3");
  CHECK(analyse_texts(files, {.job = "8811"}).incident.files.size() == 2);
  CHECK_CONTAINS(test::error_from([&] { blame_in(files, {.job = "train.log"}); }),
                 "nothing on job train.log");
}

TEST_CASE("asking for a job shows that a short number is an id, and names a log that has none") {
  CHECK(analyse_texts({{"fit-12.out", out_of_memory}, {"fit-13.out", out_of_memory}}, {.job = "13"})
            .incident.files.size() == 1);
  CHECK(analyse_texts({{"train.log", out_of_memory}}, {.job = "13"}).verdict.workload.id == "13");
  CHECK(analyse_texts({{"run_8811.log", out_of_memory}}).verdict.workload.id == "");
}

TEST_CASE(
    "on a node that loses a GPU day after day, each listed job has the verdict that it has when picked") {
  Files files;
  for (int day = 10; day < 22; ++day) {
    const auto on_that_day = [day](const std::string& text) {
      return base::replace_all(text, "2026-03-04", fmt::format("2026-03-{}", day));
    };
    const std::string job = std::to_string(4100 + day);
    files["slurm-" + job + ".out"] = on_that_day(failure_on("gpu07", job));
    if (day % 4 != 0) files["gpu07/journal.log"] += on_that_day(lost_gpu_on("gpu07"));
  }
  const auto jobs = jobs_in(files);
  REQUIRE(jobs.size() == 12);
  std::set<std::string> summaries;
  for (const JobSummary& job : jobs) {
    const AttemptSummary picked = summary_of(analyse_texts(files, {.job = job.name}).verdict);
    const AttemptSummary& listed = job.runs.front();
    CHECK(listed.summary == picked.summary);
    CHECK(listed.cause() == picked.cause());
    CHECK(listed.confidence == picked.confidence);
    CHECK(listed.proof.line == picked.proof.line);
    summaries.insert(listed.summary);
  }
  CHECK(summaries.size() > 1);
}

TEST_CASE("of an event that a node repeats for days around a job, a listing keeps the first and last few") {
  Files files{{"slurm-4104.out", base::replace_all(failure_on("gpu07", "4104"), "03-04", "03-15")}};
  for (int day = 10; day <= 21; ++day)
    files["gpu07/journal.log"] += base::replace_all(lost_gpu_on("gpu07"), "03-04", fmt::format("03-{}", day));
  incident::Incident incident = analyse_texts(files).incident;
  drop_distant_repeats(incident);
  std::vector<std::uint64_t> lines;
  for (const incident::PlacedEvent& event : incident.events) {
    if (event.kind == "kernel.xid") lines.push_back(event.citation.line);
  }
  CHECK(lines == std::vector<std::uint64_t>{1, 2, 4, 5, 6, 7, 8, 11, 12});
}

TEST_CASE("like errors are counted together") {
  const auto raising = [](std::string_view error) {
    return fmt::format("Traceback (most recent call last):\n  File \"fit.py\", line 9, in <module>\n{}\n",
                       error);
  };
  const auto jobs = jobs_in({{"slurm-1.out", raising("KeyError: 'text'")},
                             {"slurm-2.out", raising("KeyError: 'label'")},
                             {"slurm-3.out", raising("ValueError: expected 3 columns")},
                             {"slurm-4.out", out_of_memory},
                             {"slurm-5.out", ""}});
  const std::vector<CauseCount> causes = count_causes(jobs);
  REQUIRE(causes.size() == 2);
  CHECK(causes[0].runs == 3);
  REQUIRE(causes[0].errors.size() == 2);
  CHECK(causes[0].errors[0].jobs == std::vector<std::string>{"1", "2"});
  CHECK(causes[1].sub_domain == "cuda_oom");
  CHECK(jobs.back().runs.front().domain == "");
}

}  // namespace gpuforensics::attribute
