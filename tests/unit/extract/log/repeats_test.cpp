// Long logs in which most lines repeat another, and are counted without being read.

#include <deque>
#include <functional>

#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/json.hpp"
#include "scan/digitless.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

/// Far more than are read in any case.
constexpr int flood_lines = 12'000;

std::string flood_of(const std::function<std::string(int)>& line, int count = flood_lines) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i);
  return text;
}

/// Repeats are spared only in a log of more than 8 MiB.
std::string made_long(const std::string& log) {
  return log + flood_of([](int) { return std::string(999, '.') + "\n"; }, 8500);
}

std::deque<incident::PlacedEvent> events_of_kind(const std::string& log, std::string_view kind) {
  std::deque<incident::PlacedEvent> events = analyse_texts({{"job.log", made_long(log)}}).incident.events;
  std::erase_if(events, [&](const incident::PlacedEvent& event) { return event.kind != kind; });
  return events;
}

std::string caught_traceback(int number, std::string_view exception = "ValueError") {
  return fmt::format(
      "Traceback (most recent call last):\n  File \"/v/site-packages/app/serve.py\", line 8, in handle\n"
      "    return check(request)\n{}: the prompt has {} tokens\n",
      exception, 5000 + number % 10);
}

}  // namespace

TEST_CASE("texts that differ only in their digits have one hash, whatever their length") {
  for (const std::size_t size : {0, 3, 15, 16, 17, 239, 240, 241, 700}) {
    const std::string pad(size, 'x');
    CHECK(scan::hash_without_digits(pad + "a19") == scan::hash_without_digits(pad + "a70"));
    CHECK(scan::hash_without_digits("5" + pad) == scan::hash_without_digits("9" + pad));
    for (const char* other : {"a1/", "a1:", "b19", "a190"})
      CHECK(scan::hash_without_digits(pad + "a19") != scan::hash_without_digits(pad + other));
  }
}

TEST_CASE("an expression is loosened wherever it spells out a digit") {
  for (const char* blind : {R"(rank (?P<rank2>\d+))", R"([0-9a-f]{2,8}\.\w)", R"(\[\d\] \{ [^]0-9])"})
    CHECK(scan::with_any_digits(blind) == blind);
  CHECK(scan::with_any_digits("status=5 a{1x} 0-9") == R"(status=\d a{\dx} \d-\d)");
  CHECK(scan::with_any_digits(R"([1-9]+ [^0\]] \[7])") == R"((?:[1-9]|\d)+ (?:[^0\]]|\d) \[\d])");
  CHECK(scan::with_any_digits(R"(\x1b[:=]\x35)") == R"(\x1b[:=](?:\x35|\d))");
  for (const char* unread : {R"(\x{35})", R"(\065)", R"(\Q5[\E)", "[[:alpha:]5]"})
    CHECK(scan::with_any_digits(unread).empty());
}

TEST_CASE("repeats that are not read still count, and the last one's line and time are exact") {
  const auto events = events_of_kind(
      flood_of([](int i) {
        return fmt::format("2026-03-04 10:{:02}:{:02},{:03} RuntimeError: CUDA error: misaligned address\n",
                           i / 6000, i / 100 % 60, i % 100);
      }),
      "cuda.illegal_access");
  REQUIRE(events.size() == 1);
  CHECK(events[0].count == flood_lines);
  CHECK(events[0].last_line == flood_lines);
  CHECK(events[0].last_stamp.value - events[0].stamp.value == std::chrono::milliseconds(119'099));
}

TEST_CASE("a quiet minute parts two floods of one message") {
  const auto xids = [](std::string_view minute) {
    return flood_of([&](int i) {
      return fmt::format(
          "2026-03-04T{}:{:02}+0000 gpu01 kernel: NVRM: Xid (PCI:0000:1a:00): 13, Graphics Exception\n",
          minute, i / 200);
    });
  };
  const auto events = events_of_kind(xids("10:00") + xids("11:00") + xids("12:00"), "kernel.xid");
  REQUIRE(events.size() == 3);
  for (std::size_t i = 0; i < events.size(); ++i) {
    CHECK(events[i].citation.line == i * flood_lines + 1);
    CHECK(events[i].count == flood_lines);
  }
}

TEST_CASE("within a flood, a line whose writer or captured number differs is an event of its own") {
  const auto xid = [](int code, std::string_view bus = "11") {
    return fmt::format("[  100.000001] NVRM: Xid (PCI:0000:{}:00): {}, pid=1, name=python\n", bus, code);
  };
  const std::string same = flood_of([&](int) { return xid(13); });
  const auto events = events_of_kind(same + xid(79) + same + xid(13, "12") + same, "kernel.xid");
  REQUIRE(events.size() == 3);
  CHECK(events[0].count == 3 * flood_lines);
  CHECK(events[1].fields.get("code") == "79");
  CHECK(events[2].citation.line == 2 * flood_lines + 2);

  const std::string waits = flood_of([](int) { return timeout_line(1); });
  CHECK(events_of_kind(waits + timeout_line(2) + waits, "torch.watchdog_timeout").size() == 2);
}

TEST_CASE("within a flood, a digit that a pattern spells out still decides") {
  const auto completion = [](int status) {
    return fmt::format("NET/IB : Got completion from peer 10.0.0.13<40112> with status={} opcode=129\n",
                       status);
  };
  const std::string others = flood_of([&](int) { return completion(4); });
  const auto events = events_of_kind(others + completion(5) + others, "nccl.completion_flushed");
  REQUIRE(events.size() == 1);
  CHECK(events[0].citation.line == flood_lines + 1);
}

TEST_CASE("one odd traceback among thousands is read whole, even if no pattern knows its exception") {
  const std::string usual = flood_of([](int i) { return caught_traceback(i); }, 3000);
  const auto events =
      events_of_kind(usual + caught_traceback(0, "shards.BadShard") + usual, "python.exception");
  std::uint64_t total = 0;
  std::vector<std::string> odd;
  for (const incident::PlacedEvent& event : events) {
    total += event.count;
    CHECK(event.fields.get("raised") == "caught");
    if (event.fields.get("exception") == "BadShard")
      odd.push_back(fmt::format("{} {}", event.citation.line, event.fields.get("stack")));
  }
  CHECK(odd == std::vector<std::string>{"12004 app/serve.py:handle"});
  CHECK(total == 6001);
}

TEST_CASE("a failure between the redraws of a long progress bar is found") {
  const std::string bar =
      flood_of([](int i) { return fmt::format("\r 9%|#| {}/9999 [00:01<00:09, 9it/s]", i); }, 500);
  const auto events = events_of_kind(
      bar + "[rank3]: RuntimeError: CUDA error: misaligned address" + bar + "\n", "cuda.illegal_access");
  REQUIRE(events.size() == 1);
  CHECK(events[0].place.rank == base::Rank{3});
}

TEST_CASE(
    "runs that repeat word for word are told apart in a short log. In a long one they are not, and the "
    "verdict says so") {
  const std::string run =
      "step 1/9 loss=2.5\nstep 2/9 loss=2.4\n[rank0]: RuntimeError: CUDA error: misaligned address\n"
      "slurmstepd: error: *** STEP 7.0 ON gpu01 CANCELLED AT 2026-03-04T10:00:00 ***\n";
  const auto says_so = [&](int runs, bool is_long) {
    const std::string log = flood_of([&](int) -> const std::string& { return run; }, runs);
    const Verdict verdict = analyse_texts({{"job.log", is_long ? made_long(log) : log}}).verdict;
    CHECK(verdict.sub_domain == "cuda_fault");
    const bool has_gap = base::contains(to_json(verdict, false).at("gaps").dump(), "are not told apart");
    CHECK((verdict.workload.attempts == runs) != has_gap);
    return has_gap;
  };
  CHECK_FALSE(says_so(50, true));
  CHECK(says_so(5000, true));
  const std::string frames = flood_of([](int) { return "  File \"a.py\", line 1, in f\n    g()\n"; }, 100);
  const std::string long_run = "Traceback (most recent call last):\n" + frames + "KeyError: 'lr'\n" + run;
  CHECK(analyse_texts({{"job.log", flood_of([&](int) -> const std::string& { return long_run; }, 200)}})
            .verdict.workload.attempts == 200);
}

TEST_CASE("a tool's output is found after a flood of lines with the same anchor, and its last copy is kept") {
  const std::string chatter =
      flood_of([](int i) { return fmt::format("step {} memory 512MiB / 81559MiB\n", i); }, 40'000);
  const std::string table =
      "| NVIDIA-SMI 550.54.15   Driver Version: 550.54.15   CUDA Version: 12.4 |\n"
      "|   0  NVIDIA H100 80GB HBM3   On  |   00000000:1A:00.0 Off |                    0 |\n"
      "| N/A   33C    P0   69W / 700W |      0MiB /  81559MiB |      0%      Default |\n";
  const std::string filler = flood_of([](int) { return std::string(99, '.') + "\n"; }, 400);
  const std::string log =
      init_line(0, 1) + chatter + flood_of([&](int) { return filler + table; }, 40) + filler;
  base::ThreadPool pool(1);
  bundle::PrefixedSource source(log);
  const extract::Findings findings =
      load_ruleset()->extractor->extract({.name = "job.log"}, source, {}, pool);
  const auto& gpus = findings.nodes.at("").gpus;
  REQUIRE_FALSE(gpus.empty());
  CHECK(gpus.size() < 20);
  CHECK(gpus.front().source.citation.line == 1 + 40'000 + 400 + 2);
  CHECK(gpus.back().source.citation.line == 1 + 40'000 + 40 * 403 - 1);
}

TEST_CASE("a flood gives the same verdict on any number of threads") {
  const std::string log = flood_of(
      [](int i) {
        return (i % 3000 < 1500 ? timeout_line(i % 700) : "loading: No such file or directory\n") +
               (i % 9 == 0 ? caught_traceback(i) : "");
      },
      15'000);
  std::vector<std::string> verdicts;
  for (const unsigned threads : {1U, 2U, 5U}) {
    base::ThreadPool pool(threads);
    Analyser analyser(load_ruleset(), {}, pool);
    const std::string whole = made_long(log);
    bundle::PrefixedSource source(whole);
    analyser.consumer()({.name = "job.log"}, source);
    verdicts.push_back(to_json(analyser.finish({}, {}).verdict, true).dump());
  }
  CHECK(verdicts[1] == verdicts[0]);
  CHECK(verdicts[2] == verdicts[0]);
}

}  // namespace gpuforensics::attribute
