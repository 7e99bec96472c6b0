#include <fmt/core.h>

#include <functional>

#include "support/support.hpp"
#include "unit/scan/told.hpp"

namespace gpuforensics::scan {
namespace {

const std::vector<std::string> failing_run{"loading the model",
                                           "step 1/9 loss=2.5",
                                           "saved a checkpoint",
                                           "Traceback (most recent call last):",
                                           "  File \"a.py\", line 1, in f",
                                           "    fail()",
                                           "ValueError: bad"};
const std::vector<std::string> quiet_run{"loading the model", "step 1/9 loss=2.5", "saved a checkpoint",
                                         "  in two parts", "done"};

std::string behind(const std::vector<std::string>& lines,
                   const std::function<std::string(std::size_t)>& prefix) {
  std::string file;
  for (std::size_t i = 0; i < lines.size(); ++i) file += prefix(i) + lines[i] + "\n";
  return file;
}

std::string behind(const std::vector<std::string>& lines, const std::string& prefix) {
  return behind(lines, [&](std::size_t) { return prefix; });
}

std::string each_told_as(const std::vector<std::string>& lines, const std::string& said) {
  return behind(lines, [&](std::size_t i) { return fmt::format("{} {}|", i + 1, said); });
}

}  // namespace

TEST_CASE("a prefix that no rule file knows is inferred, with its time, host and rank") {
  const std::pair<const char*, const char*> prefixes[] = {
      {"trainers | ", ""},
      {"shard\t", ""},
      {"train-7d9f8-x2x4q main ", "source=train-7d9f8-x2x4q "},
      {"logs/run.7:", "source=logs/run.7 "},
      {"[10:15:02]W:\t [Step 2/3] ", ""},
      {"trainer ┃ ", ""},
      {"gpu07/python> ", "host=gpu07 "},
      {"[host=alder rank=3] ", "host=alder rank=3 "},
      {"Mar 04 10:15:02 ", "2000-03-04T10:15:02Z "},
      {"1772619302.120 <out> ", "2026-03-04T10:15:02.120Z "},
      {"[2026-03-04, 10:15:02 UTC] {pods.py:472} INFO - [base] ", "2026-03-04T10:15:02Z "},
      {"> 2026-03-04T10:15:02Z [stage] web_1 | ", "source=web_1 2026-03-04T10:15:02Z "},
  };
  for (const auto& one : prefixes) {
    const std::string prefix = one.first;
    CAPTURE(prefix);
    // A bare date may as well be the program's own.
    if (!prefix.starts_with("Mar"))
      CHECK(told_file(behind(quiet_run, prefix)) == each_told_as(quiet_run, one.second));
    CHECK(told_file(behind(failing_run, prefix)) == each_told_as(failing_run, one.second));
  }
}

TEST_CASE("line numbers are no tasks") {
  for (const char* format : {"{:6}\t", "{}:", "{}: ", "[{}] ", "run.log:{}:"}) {
    const std::string file =
        behind(failing_run, [&](std::size_t i) { return fmt::format(fmt::runtime(format), i + 8); });
    CHECK(told_file(file) == each_told_as(failing_run, format[0] == 'r' ? "source=run.log " : ""));
  }
}

TEST_CASE("a prefix can vary in width, stand on part of a file, and hold known ones") {
  const std::string padded =
      behind(failing_run, [](std::size_t i) { return i == 1 ? "[database] " : "[web]      "; });
  CHECK(told_file(padded) == each_told_as(failing_run, ""));
  const std::string partly = "Queued\nPulling: image\nStarted\n" + behind(failing_run, "runner: ");
  CHECK_CONTAINS(told_file(partly), "2 |Pulling: image\n");
  CHECK_CONTAINS(told_file(partly), "10 |ValueError: bad\n");
  CHECK(told_file(behind(failing_run, "job | 3: [rank7]: ")) == each_told_as(failing_run, "task=3 rank=7 "));
  CHECK(told_file(behind(failing_run, "[1,7]<stderr>:job | ")) == each_told_as(failing_run, "rank=7 "));
}

TEST_CASE("a known prefix on part of a file keeps its meaning") {
  CHECK_CONTAINS(told_file(behind(failing_run, "1: ") + "srun: error: a\nsrun: Job step aborted\n"),
                 "7 task=1 |ValueError: bad");
}

TEST_CASE("a traceback that a logger calls a warning stays that logger's text") {
  CHECK_CONTAINS(told_file("starting up\n" + behind(failing_run, "compiler: [WARNING] ") + "went on\n"),
                 "8 |compiler: [WARNING] ValueError: bad");
}

TEST_CASE("messages that start alike keep their start") {
  const std::vector<std::vector<std::string>> files{
      {"NVRM: Xid (PCI:0000:3b:00): 79", "NVRM: GPU has fallen off the bus", "NVRM: A crash dump was made"},
      {"srun: error: gpu01: task 0: Killed", "srun: Job step aborted", "srun: launch failed"},
      {"Epoch 1: training", "Epoch 1: validating", "Epoch 2: saving"},
      {"+ cd /work", "+ export A=1", "+ python train.py"},
      {"# an example", "# Traceback (most recent call last):", "# more text"},
      {"ready", "> building the model", "> loading data", "> setting up", "running", "done"},
      {"00:00.0 Host bridge: A", "00:01.0 PCI bridge: B", "3b:00.0 3D controller: C"},
      {"GPU0 X NV18 a", "GPU1 NV18 X b", "GPU2 SYS SYS c"},
      {"Loading the model", "Loading a tokenizer", "Loading data"},
  };
  for (const auto& lines : files) CHECK(told_file(behind(lines, "")) == each_told_as(lines, ""));
}

TEST_CASE("the words that a rule looks for are never a prefix") {
  const std::string file = "bbfs: mounted\nbbfs: syncing files\nbbfs: volume seven detached\n";
  Peeler ignorant(built_in_formats());
  CHECK(ignorant.learn(file));
  Peeler informed(built_in_formats());
  CHECK_FALSE(informed.learn(file, [](std::string_view message) { return message.find("bbfs: volume"); }));
}

TEST_CASE("the host that collected a launcher's output is not the host of its lines") {
  const std::vector<std::string> lines{"gpu01:41:42 [0] NCCL INFO a", "[rank9]: b",
                                       "gpu02:51:52 [0] NCCL INFO c d"};
  CHECK_CONTAINS(told_file(behind(lines, "Mar  3 02:14:07 login1 bash[7]: ")),
                 "2 rank=9 2000-03-03T02:14:07Z |b");
}

TEST_CASE("a stamp like dmesg's before a job's lines does not make them the kernel's") {
  std::vector<std::string> lines = failing_run;
  lines.emplace_back("  File \"b.py\", line 2, in g");
  CHECK(told_file(behind(lines, "[Tue Mar  3 02:14:07 2026] ")) ==
        each_told_as(lines, "2026-03-03T02:14:07Z "));
}

TEST_CASE("a mistake in a form is reported at its place") {
  const auto error_for = [](const char* form) {
    return test::error_from([&] { PrefixForm(form, "site.yaml:3"); });
  };
  CHECK_CONTAINS(error_for("[{hots}]"), "Did you mean {host}?");
  CHECK_CONTAINS(error_for("{a|b"), "site.yaml:3");
  CHECK_CONTAINS(error_for("a | b"), "outside braces");
  CHECK_CONTAINS(error_for("{a|}"), "can match nothing");
}

}  // namespace gpuforensics::scan
