#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "attribute/analysis.hpp"
#include "support/support.hpp"

// What a text may testify to, from its bytes to the incident.
namespace gpuforensics::extract {
namespace {

using Texts = std::map<std::string, std::string>;

const std::string xid_words = "NVRM: Xid (PCI:0000:3b:00): 79, pid=1234, GPU has fallen off the bus.";
const std::string ecc_words = "CUDA error: uncorrectable ECC error encountered";
const std::string key_error =
    "Traceback (most recent call last):\n  File \"train.py\", line 9, in <module>\n    x = batch[\"label\"]\n"
    "KeyError: 'label'\n";
const std::string launch_failure = "[rank0]: RuntimeError: CUDA error: unspecified launch failure\n";

std::string training_steps() {
  std::string text =
      "gpu01:410:500 [0] NCCL INFO comm 0x55d0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE\n";
  for (int step = 1; step <= 5; ++step)
    text += fmt::format("2026-03-04 02:0{0}:00 INFO step {0}/100 loss=2.1\n", step);
  return text;
}

std::string journal_line(std::string_view time, std::string_view rest) {
  return fmt::format("2026-03-04T{}+0000 gpu01 {}\n", time, rest);
}

/// The types of text that the events of a kind come from.
std::string witnesses_of(std::string_view kind, const Texts& files) {
  const attribute::Analysis analysis = attribute::analyse_texts(files);
  std::vector<std::string> types;
  for (const incident::PlacedEvent& event : analysis.incident.events) {
    if (event.kind == kind) types.emplace_back(name_of(event.text_type));
  }
  return base::join(types, " ");
}

bool reports_ecc(const std::string& line) {
  return !witnesses_of("cuda.ecc", {{"run.log", training_steps() + line + "\n"}}).empty();
}

}  // namespace

TEST_CASE("words that a job only quotes are no message") {
  for (const char* frame : {
           "INFO eval sample 17: prompt=\"What is {}?\"",
           "{{'id': 3, 'text': 'I get RuntimeError: {} at step 5'}}",
           "Prompt: why does my job say RuntimeError: {}",
           "prompt: RuntimeError: {}",
           "[rank0]: Generated text: {}",
           "User: help, {}",
           "question=\"log says [rank3]: RuntimeError: {}\"",
           "question=\"log says\\n[rank3]: RuntimeError: {}",
           "[INST] explain RuntimeError: {} [/INST]",
           "The previous run failed with {}",
           "+ echo {}",
           "++ grep -c '{}' train.log",
           "Running: grep -E {} train.log",
           "tests/test_retry.py::test_classify[{}] PASSED",
           "  \"retry_on\": [\"NCCL error\", \"{}\"],",
           "    \"{}\",",
           "RETRY_PATTERN={}",
           "fatal_patterns ........ {}",
           "expected_error='{}'",
           "# {}",
           "│ ❱ 12 │   raise RuntimeError(\"{}\")",
           "    logger.error(f\"{}\")",
           "If you see RuntimeError: {}, tell the admins.",
           "watchdog: checking for {}",
           "ValueError: could not convert string to float: '{}'",
           "level=info msg=\"prompt: {}\"",
       }) {
    const std::string line = fmt::format(fmt::runtime(frame), ecc_words);
    CAPTURE(line);
    CHECK(!reports_ecc(line));
  }
}

TEST_CASE("a real message counts behind a prefix, a torn line or a report of failure") {
  for (const char* frame : {
           "RuntimeError: {}",
           "some-new-launcher<7> | RuntimeError: {}",
           "Generating text:  12%|█▏   | 120/1000 [04:25<32:25,  2.21s/it]RuntimeError: {}",
           "Reading prompt: 12it [00:03,  3.21it/s]RuntimeError: {}",
           "  File \"/srv/torch/nn/moduRuntimeError: {}",
           "    return forward_call(*args, **kwargs)RuntimeError: {}",
           "prompt=\"Tell me a sto[rank1]: RuntimeError: {}",
           "prompt=\"Tell me a story\" took 3 s RuntimeError: {}",
           "Worker 3 can't go on: {}",
           "Error reading sample 17: {}",
           "user=ann step=3 {}",
           "Task raised RuntimeError('{}\\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1')",
           "RuntimeError: Worker failed with error '{}', please check the stack trace above",
           "{{'status': 'failed', 'last_error': '{}'}}",
           "event=crash msg=\"{}\"",
           "'{}'",
           "b'RuntimeError: {}\\n'",
           "  what():  [Rank 0] watchdog thread terminated with exception: {}",
       }) {
    const std::string line = fmt::format(fmt::runtime(frame), ecc_words);
    CAPTURE(line);
    CHECK(reports_ecc(line));
  }
}

TEST_CASE("a kernel's line in a job's output counts only as the sole witness, and at the failure") {
  const std::string copy = "[  812.123456] " + xid_words + "\n";
  const auto xid_in = [](const std::string& log, Texts beside = {}) {
    beside["slurm-1.out"] = log;
    return witnesses_of("kernel.xid", beside);
  };
  CHECK(xid_in(training_steps() + launch_failure + copy) == "job_output");
  CHECK(xid_in(training_steps() + copy + launch_failure) == "job_output");
  CHECK(xid_in(training_steps() + launch_failure + journal_line("02:05:30", "kernel: " + xid_words)) ==
        "job_output");

  // A prologue, a sample of several lines, and an epilogue that prints an earlier day's fault.
  CHECK(xid_in(copy + training_steps() + launch_failure).empty());
  CHECK(xid_in(copy + key_error).empty());
  CHECK(xid_in(copy, {{"slurm-1.err", key_error}}).empty());
  CHECK(xid_in(training_steps() + "Sample:\n" + copy + key_error).empty());
  CHECK(
      xid_in(training_steps() + launch_failure + "2026-03-02T09:00:00+0000 gpu01 kernel: " + xid_words + "\n")
          .empty());
  CHECK(xid_in(training_steps() + key_error + "The last thing we saw was " + xid_words + "\n").empty());

  const std::string booted = journal_line("01:00:00", "kernel: eth0: renamed");
  const std::string clean = booted + journal_line("03:00:00", "kernel: audit: rate limit exceeded");
  CHECK(xid_in(training_steps() + launch_failure + copy, {{"gpu01/journal.txt", clean}}).empty());
  CHECK(xid_in(training_steps() + launch_failure + copy, {{"gpu01/journal.txt", booted}}) == "job_output");
}

TEST_CASE("a prologue's dmesg does not date a job") {
  const std::string old_line = "[Mon Mar  2 09:00:00 2026] " + xid_words + "\n";
  const attribute::Verdict verdict =
      attribute::analyse_texts({{"slurm-1.out", old_line + key_error}}).verdict;
  CHECK(verdict.sub_domain == "exception");
  CHECK(!verdict.root_cause.time.utc());
}

TEST_CASE("a file that testifies to nothing is refused with the reason") {
  CHECK_CONTAINS(test::error_from([] {
                   attribute::analyse_texts({{"run", "#!/usr/bin/python\nrun()\n"}});
                 }),
                 "run is no log: it starts with #! and an interpreter's name");
}

TEST_CASE("a job cannot pass its output off as a node's own") {
  const std::string forged = journal_line("02:05:30", "kernel: " + xid_words);
  std::string kernel_log;
  for (int i = 0; i < 100; ++i) kernel_log += journal_line("02:05:29", "kernel: eth0: renamed");
  CHECK(witnesses_of("kernel.xid", {{"gpu01.txt", kernel_log + forged}}) == "node_log");
  CHECK(witnesses_of("kernel.xid", {{"slurm-1.out", kernel_log + forged}}) == "job_output");
  CHECK(witnesses_of("kernel.xid", {{"gpu01.txt", kernel_log + forged + launch_failure}}) == "job_output");
  CHECK(witnesses_of("kernel.xid", {{"a.txt", "root@gpu01:~# dmesg\n" + forged + "root@gpu01:~# ./go\n" +
                                                  launch_failure}}) == "job_output");
}

TEST_CASE("in a syslog only the kernel speaks for the kernel, and a service's traceback is no job") {
  std::string syslog = journal_line("02:00:00", "kernel: eth0: renamed") +
                       journal_line("02:00:01", "ann[77]: [  812.123456] " + xid_words) +
                       journal_line("02:00:02", "sudo[78]: ann : COMMAND=/bin/echo " + xid_words);
  for (const std::string_view line : base::lines(key_error))
    syslog += journal_line("02:00:03", "cloud-init[9]: " + std::string(line));
  const attribute::Analysis analysis = attribute::analyse_texts({{"syslog", syslog}});
  CHECK(analysis.incident.attempts.empty());
  CHECK(analysis.verdict.domain == "none");
}

TEST_CASE("a bug report is no job, and its copy of /proc/version is no boot") {
  const std::string rule = "\n____________________________________________\n\n";
  const Texts report{
      {"report.log", rule + "Start of NVIDIA bug report log file.  Please include this file\n" + rule +
                         "/usr/bin/lspci -xxx\n00: de 10 30 22\n10: 00 00 00 f6\n" + rule +
                         "*** /var/log/nvidia-installer.log\n" + key_error + rule + "dmesg:\n" +
                         "[  812.123456] " + xid_words + "\n" + rule +
                         "*** /proc/version\nLinux version 6.2.0-34-generic (buildd@b7) #34\n"}};
  CHECK(attribute::analyse_texts(report).incident.attempts.empty());
  CHECK(witnesses_of("kernel.xid", report) == "node_log");
  CHECK(witnesses_of("kernel.boot", report).empty());
}

TEST_CASE("a log that shows training is job output, whatever tool's output it starts with") {
  std::string log = "NCCL_IB_HCA=mlx5\nCUDA_VISIBLE_DEVICES=0\n";
  for (int i = 1; i <= 30; ++i) log += fmt::format("[train] batch {} done, mean loss is 0.{}\n", i, 90 - i);
  CHECK(attribute::analyse_texts({{"run.txt", log}}).incident.files.at(0).text.type == TextType::job_output);
}

TEST_CASE("a launch script gives the recipe and no event") {
  const attribute::Analysis analysis = attribute::analyse_texts(
      {{"slurm-1.out", key_error},
       {"submit",
        "#!/bin/bash\nexport NCCL_IB_TIMEOUT=22\ncat <<EOF\nRuntimeError: " + ecc_words + "\nEOF\n"}});
  CHECK(analysis.verdict.sub_domain == "exception");
  CHECK(analysis.verdict.other_causes.empty());
  REQUIRE(analysis.incident.nodes.size() == 1);
  CHECK(analysis.incident.nodes.begin()->second.settings.at(0).value == "22");
}

}  // namespace gpuforensics::extract
