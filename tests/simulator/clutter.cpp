// What real jobs print between their steps, and what makes their logs slow to read.

#include <fmt/core.h>

#include <array>
#include <string>

#include "simulator/story.hpp"

namespace gpuforensics::simulator {
namespace {

/// One long line, since a bar redraws itself after a carriage return.
std::string progress_bar(const Run& run) {
  constexpr int batches = 40;
  std::string bar;
  for (int batch = 0; batch <= batches; ++batch) {
    bar += fmt::format("\rvalidation: {:3}%|{:<10}| {}/{} [00:{:02}<00:{:02}, {}.{:02}it/s]",
                       batch * 100 / batches, std::string(batch / 4, '#'), batch, batches, batch / 4,
                       (batches - batch) / 4, 3, run.pick("rate", run.step * batches + batch, 100));
  }
  return bar;
}

/// A long line that is never the same twice, with words that patterns look for.
std::string model_output(const Run& run, std::int64_t sample) {
  constexpr std::array words{"the",    "answer", "is",     "because", "we",      "first", "check", "each",
                             "memory", "error",  "failed", "version", "timeout", "world", "so",    "then"};
  std::string text = "\x1b[36mresponse:\x1b[0m";
  for (std::int64_t word = 0, count = 20 + run.pick("length", sample, 200); word < count; ++word) {
    // The first half of the list is common, and the rest is rare.
    const bool is_rare = run.pick("rare", sample * 256 + word, 200) == 0;
    text.append(" ").append(words.at(run.pick("word", sample * 256 + word, is_rare ? 16 : 8)));
  }
  return text;
}

std::string handled_traceback(const Run& run) {
  std::string lines = "Traceback (most recent call last):\n";
  for (const char* file : {"site-packages/reward/server.py", "site-packages/reward/parse.py"})
    lines += fmt::format(
        "  File \"/opt/venv/lib/python3.11/{}\", line 88, in score\n    return check(answer)\n", file);
  return lines + fmt::format("ValueError: the answer has {} tokens, which is too many",
                             4097 + run.pick("long", run.step, 999));
}

}  // namespace

void print_clutter(Run& run) {
  const int rank = static_cast<int>(run.pick("cluttering rank", run.step, run.scenario.ranks));
  const std::string stamp = run.clock(run.node_of(rank), run.now, "%Y-%m-%d %H:%M:%S,%f");
  for (const char* driver : {"bnxt_re", "cxgb4", "hfi1verbs", "irdma", "mthca", "qedr"}) {
    run.print(rank,
              fmt::format("libibverbs: Warning: couldn't load driver 'lib{0}-rdmav34.so': lib{0}-rdmav34.so: "
                          "cannot open shared object file: No such file or directory",
                          driver));
  }
  for (int sample = 0; sample < 8; ++sample) {
    run.print(rank, model_output(run, run.step * 8 + sample));
    run.print(
        rank,
        fmt::format("\x1b[32m{}\x1b[0m | \x1b[1mINFO\x1b[0m | comm op: all_reduce | time (ms): {}.{:02} | "
                    "msg size: 1.0 MB | algbw (Gbps): 88.10 | busbw (Gbps): 154.17 | memory free: {} MB",
                    stamp, run.pick("ms", run.step + sample, 30), sample, 20'000 + run.step % 977));
  }
  run.print(
      0, fmt::format("{} ERROR metrics: upload {} did not get through, and is tried again", stamp, run.step));
  run.print(0, progress_bar(run));
  if (run.step % 8 == 1) run.print(0, handled_traceback(run));
}

}  // namespace gpuforensics::simulator
