#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

constexpr std::int64_t ten_o_clock = 1772618400;  // 2026-03-04 10:00:00 UTC

/// Four ranks on gpu01, whose step 20 comes at 10:00:00. `pause_s` lies between steps 10 and 11.
Files job_at_pace(int step_s, int pause_s = 0) {
  std::string log;
  for (int rank = 0; rank < 4; ++rank) log += init_line(rank, 4);
  for (int step = 1; step <= 20; ++step) {
    const std::int64_t at = ten_o_clock - (20 - step) * step_s - (step <= 10 ? pause_s : 0);
    log += fmt::format("{} step {}/99 loss=2.1\n", base::format_time(base::Time(std::chrono::seconds(at))),
                       step);
  }
  return {{"job.log", log}};
}

/// Adds what `collect` takes from the node after some silence: its clock, and each GPU's utilisation twice.
Files sampled(Files files, int silence_s, const std::vector<int>& percents) {
  std::string sample = "# gpuforensics utilisation 1\n";
  for (std::size_t gpu = 0; gpu < percents.size(); ++gpu)
    sample += fmt::format("{}, 00000000:{}A:00.0, {}, 120.5\n", gpu, gpu + 1, percents[gpu]);
  files["hosts/gpu01/utilisation.txt"] = sample + sample;
  files["hosts/gpu01/clock.txt"] = fmt::format(
      "# gpuforensics clock 1\nzone: Etc/UTC\nutc_offset: +0000\ntime: {}\n", ten_o_clock + silence_s);
  return files;
}

Files with_stacks(Files files, const std::vector<std::string>& frames) {
  std::string sample = "# gpuforensics stacks 1\n";
  for (std::size_t rank = 0; rank < frames.size(); ++rank) {
    sample += fmt::format("process: {0} {1}\nThread {0} (idle): \"MainThread\"\n    {2}\n", 100 + rank, rank,
                          frames[rank]);
  }
  files["hosts/gpu01/stacks.txt"] = sample + sample;
  return files;
}

/// `states` are such as "S in futex_wait". The job last printed `silence_s` before the second of two samples.
Files with_rank_states(Files files, const std::vector<std::string>& states, int silence_s, int wakeups = 0) {
  std::string text;
  for (const int later : {0, 1}) {
    text += fmt::format("# gpuforensics ranks 1\ntime: {}\n", ten_o_clock + silence_s - 5 + 5 * later);
    for (std::size_t rank = 0; rank < states.size(); ++rank)
      text += fmt::format("process: {} rank {} state {} after {} wakeups\n", 100 + rank, rank, states[rank],
                          later * wakeups);
    text += fmt::format("last_output: {}\n", ten_o_clock);
  }
  files["hosts/gpu01/ranks.txt"] = text;
  return files;
}

bool is_hung(const Files& files) {
  return analyse_texts(files).verdict.terminal_state == TerminalState::hung;
}

}  // namespace

TEST_CASE("a short silence and one idle GPU is a hang of a fast job, with its rank") {
  const std::vector<int> one_idle{100, 100, 0, 100};
  const Files files = sampled(job_at_pace(1), 75, one_idle);
  CHECK(is_hung(files));
  CHECK(summary_in(files) ==
        "Rank 2 on gpu01 kept ranks 0-1,3 waiting for the 1 min 15 s after step 20: its GPU was idle.");
  CHECK_FALSE(is_hung(sampled(job_at_pace(1), 30, one_idle)));
  CHECK_FALSE(is_hung(sampled(job_at_pace(40), 75, one_idle)));
  CHECK(is_hung(sampled(job_at_pace(40), 240, one_idle)));
}

TEST_CASE("without stamps, the silence counts from when the log was last written") {
  const auto state_after = [](int silence_s) {
    std::string log;
    for (int rank = 0; rank < 4; ++rank) log += init_line(rank, 4);
    for (int step = 1; step <= 20; ++step)
      log += fmt::format(" 20%|##        | {}/99 [00:20<01:19,  1.00s/it]\n", step);
    base::ThreadPool pool(1);
    Analyser analyser(load_ruleset(), {}, pool);
    for (const auto& [name, text] : sampled({{"job.log", log}}, silence_s, {100, 100, 0, 100})) {
      bundle::PrefixedSource source(text);
      analyser.consumer()({.name = name, .mtime = base::Time(std::chrono::seconds(ten_o_clock))}, source);
    }
    return analyser.finish({}, {}).verdict.terminal_state;
  };
  CHECK(state_after(30) == TerminalState::running);
  CHECK(state_after(75) == TerminalState::hung);
}

TEST_CASE("a pause that the job has already come out of is no hang") {
  const std::vector<int> one_idle{0, 100, 100, 100};
  CHECK_FALSE(is_hung(sampled(job_at_pace(1, 200), 300, one_idle)));
  CHECK(blame_in(sampled(job_at_pace(1, 200), 500, one_idle)) ==
        Blamed{.cause = "rank_stalled", .host = "gpu01", .rank = 0});
}

TEST_CASE("the less that the GPUs show, the longer a silence must be, and nobody is blamed for it") {
  CHECK_FALSE(is_hung(sampled(job_at_pace(1), 75, {100, 100, 100, 100})));
  CHECK_FALSE(is_hung(sampled(job_at_pace(1), 200, {60, 70, 100, 40})));
  for (const auto& percents : {std::vector{100, 100, 100, 100}, std::vector{0, 0, 0, 0}}) {
    CHECK(is_hung(sampled(job_at_pace(1), 150, percents)));
    CHECK(blame_in(sampled(job_at_pace(1), 150, percents)) == Blamed{.cause = "ambiguous"});
  }
  CHECK(is_hung(sampled(job_at_pace(1), 400, {60, 70, 100, 40})));
}

TEST_CASE("an idle GPU that the job does not use shows nothing") {
  const std::vector<int> half_used{100, 100, 100, 100, 0, 0, 0, 0};
  CHECK_FALSE(is_hung(sampled(job_at_pace(1), 75, half_used)));
  CHECK(blame_in(sampled(job_at_pace(1), 150, half_used)) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("the rank whose stack stands on a line of its own is named") {
  const Files busy = sampled(job_at_pace(1), 75, {100, 100, 100, 100});
  const std::string common = "main (train.py:120)";
  CHECK_CONTAINS(
      summary_in(with_stacks(busy, {common, "read (data.py:7)", common, common})),
      "Rank 1 on gpu01 kept ranks 0,2-3 waiting for the 1 min 15 s after step 20: it stayed at read");
  const std::string barrier = "barrier (torch/distributed/distributed_c10d.py:4200)";
  CHECK(blame_in(with_stacks(busy, {common, barrier, common, common})) == Blamed{.cause = "ambiguous"});
}

TEST_CASE("without GPUs, a rank in its backward pass waits for one that is elsewhere") {
  const std::string backward = "_engine_run_backward (torch/autograd/graph.py:979)";
  const std::string all_reduce = "all_reduce (torch/distributed/distributed_c10d.py:2501)";
  const Files silent = sampled(job_at_pace(1), 50, {});
  CHECK_CONTAINS(summary_in(with_stacks(silent, {backward, "read (data.py:7)"})),
                 "Rank 1 on gpu01 kept rank 0 waiting");
  CHECK_CONTAINS(summary_in(with_stacks(silent, {backward, all_reduce})),
                 "Rank 0 on gpu01 kept rank 1 waiting");
  CHECK_FALSE(is_hung(with_stacks(sampled(job_at_pace(1), 40, {}), {backward, "read (data.py:7)"})));
}

TEST_CASE("without stacks, the kernel shows a rank that does not wait as a collective does") {
  const Files silent = sampled(job_at_pace(1), 50, {});
  const std::string waits = "S in futex_wait";
  const std::string sleeps = "S in hrtimer_nanosleep";
  CHECK_CONTAINS(summary_in(with_rank_states(silent, {waits, waits, sleeps, waits}, 50)),
                 "Rank 2 on gpu01 kept ranks 0-1,3 waiting for the 50 s after step 20: it was asleep");
  CHECK_CONTAINS(
      summary_in(with_rank_states(silent, {waits, "D in rpc_wait_bit_killable", waits, waits}, 50)),
      "it was blocked in the kernel, in rpc_wait_bit_killable");
  // A rank that polls its collective sleeps too, but wakes all the time.
  CHECK_FALSE(is_hung(with_rank_states(silent, {waits, waits, sleeps, waits}, 50, 500)));
  CHECK_FALSE(is_hung(with_rank_states(silent, {sleeps, sleeps, sleeps, sleeps}, 50)));
}

TEST_CASE("a job that logs no steps is hung if some ranks wait while one stays elsewhere") {
  const std::string barrier = "barrier (torch/distributed/distributed_c10d.py:4200)";
  const auto after = [](int silence_s, const std::vector<std::string>& frames) {
    const Files log{{"job.log", init_line(0, 2) + init_line(1, 2)}};
    return with_stacks(with_rank_states(log, {"S in futex_wait", "S in futex_wait"}, silence_s), frames);
  };
  const Verdict verdict = analyse_texts(after(60, {barrier, "load (data.py:7)"})).verdict;
  CHECK(verdict.summary == "Rank 1 on gpu01 kept rank 0 waiting for 1 min: it stayed at load (data.py:7).");
  CHECK(verdict.confidence == Confidence::low);
  CHECK_FALSE(is_hung(after(30, {barrier, "load (data.py:7)"})));
  CHECK_FALSE(is_hung(after(60, {"load (data.py:7)", "load (data.py:7)"})));
}

}  // namespace gpuforensics::attribute
