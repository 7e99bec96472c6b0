#include <filesystem>
#include <future>

#include "attribute/rule_tests.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "extract/log/matcher.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

const std::string failing_log =
    "step 1/9\n[rank1]: Traceback (most recent call last):\n[rank1]:   File \"a.py\", line 1, in f\n"
    "[rank1]:     raise RuntimeError('uncorrectable ECC error')\n[rank1]: RuntimeError: CUDA out of memory. "
    "Tried to allocate 2 GiB\n";

std::string as_utf16(std::string_view text, bool big_endian, bool with_bom) {
  std::string out = !with_bom ? "" : big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : text) out += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return out;
}

std::string each_line(const std::string& text, const std::function<std::string(std::string)>& change) {
  std::string out;
  for (const std::string_view line : base::lines(text)) out += change(std::string(line)) + "\n";
  return out;
}

std::string kinds_in(const std::vector<extract::Message>& messages) {
  std::string kinds;
  for (const extract::Message& message : messages) {
    for (const extract::PatternMatch& match : message.matches) kinds += match.pattern->kind.id + " ";
  }
  return kinds;
}

}  // namespace

TEST_CASE("every pattern and rule passes its own examples") {
  const ExampleResults results = run_examples(load_ruleset());
  for (const ExampleFailure& failure : results.failures)
    FAIL_CHECK(failure.id << " at " << failure.place << ": " << failure.problem);
  CHECK(results.passed > 300);
}

TEST_CASE("every built-in rule has an example on which it must not fire") {
  const auto ruleset = load_ruleset();
  for (const Rule& rule : ruleset->rules) {
    if (rule.source.find("when") == nullptr) continue;  // a row of the propagation table
    const auto is_negative = [](const base::Yaml& example) { return !example.boolean_or("fires", true); };
    CHECK_MESSAGE(std::ranges::any_of(rule.source.at("examples").items(), is_negative), rule.id);
  }
}

TEST_CASE("the prefilter finds what plain RE2 finds, on every line") {
  const auto ruleset = load_ruleset();
  std::vector<std::string> texts(1);
  for (const auto& pattern : ruleset->catalogue.patterns()) {
    const base::Yaml* examples = pattern->source.find("examples");
    for (const base::Yaml& example : examples != nullptr ? examples->items() : std::vector<base::Yaml>{}) {
      texts[0] += (example.is_map() ? example.at("line") : example).text() + "\n";
    }
  }
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(test::source_path("tests/cases/field"))) {
    if (entry.is_regular_file()) texts.push_back(base::read_file(entry.path()));
  }
  std::size_t matched = 0;
  const extract::Matcher& matcher = ruleset->extractor->matcher();
  for (const std::string& text : texts) {
    const scan::Peeler peeler(scan::built_in_formats());
    extract::ScannedBlock scanned = matcher.scan(scan::Block(text), peeler);
    std::map<std::uint64_t, std::string> fast;
    for (extract::HitLine& hit : scanned.hits) {
      matcher.match(scanned, hit);
      fast[hit.index] = kinds_in(hit.messages);
    }
    std::uint64_t index = 0;
    for (const std::string_view line : base::split(scanned.block.text(), '\n')) {
      const std::string slow = kinds_in(matcher.match_slowly(line));
      if (slow != fast[index++]) FAIL_CHECK("the prefilter loses " << slow << "on: " << line);
      matched += slow.empty() ? 0 : 1;
    }
  }
  CHECK(matched > 500);
}

TEST_CASE("a line's matches are the same when those of a line with other digits are remembered") {
  const auto ruleset = load_ruleset();
  std::string text;
  for (const auto& pattern : ruleset->catalogue.patterns()) {
    const base::Yaml* examples = pattern->source.find("examples");
    for (const base::Yaml& example : examples != nullptr ? examples->items() : std::vector<base::Yaml>{}) {
      const std::string line = (example.is_map() ? example.at("line") : example).text() + "\n";
      for (const int shift : {3, 0, 1}) {
        for (const char c : line)
          text += base::is_digit(c) ? static_cast<char>('0' + (c - '0' + shift) % 10) : c;
      }
    }
  }
  const extract::Matcher& matcher = ruleset->extractor->matcher();
  const scan::Peeler peeler(scan::built_in_formats());
  const auto captures = [&](std::launch where) {
    std::vector<std::string> told;
    extract::ScannedBlock scanned = matcher.scan(scan::Block(text), peeler);
    for (extract::HitLine& hit : scanned.hits) {
      std::async(where, [&] {
        matcher.match(scanned, hit);
        for (extract::Message& message : hit.messages) matcher.match_routine(message);
      }).get();
      for (const extract::Message& message : hit.messages) {
        for (const extract::PatternMatch& match : message.matches) {
          told.push_back(fmt::format("{} {} {}", hit.index, match.pattern->kind.id, match.captured.whole));
          for (const auto& [name, value] : match.captured.captures)
            told.back() += fmt::format(" {}={}", name, value);
        }
      }
    }
    return told;
  };
  // A new thread remembers nothing.
  const std::vector<std::string> expected = captures(std::launch::async);
  CHECK(expected.size() > 1000);
  CHECK((captures(std::launch::deferred) == expected));
}

TEST_CASE("the lines that make up most of a log never get past the prefilter") {
  const std::string routine =
      "2026-03-03 20:41:38,000 INFO [rank 86] step 999/50000 loss=2.6658 step_time=2.20s tokens=16367616 "
      "tokens/s=7101\n"
      " iteration 1200/ 50000 | consumed samples: 614400 | elapsed time per iteration (ms): 2210.4 | lm "
      "loss: 2.4E+00 | "
      "loss scale: 1.0 | grad norm: 0.412 | number of skipped iterations: 0 | number of nan iterations: 0 |\n"
      "{'loss': 1.3378, 'grad_norm': 0.998434, 'learning_rate': 1.7772e-05, 'epoch': 0.02}\n"
      "Epoch 3:  12%|#| 120/1000 [04:25<32:25,  2.21s/it, train_loss=0.5]\n"
      "gpu01:1:2 [6] NCCL INFO AllReduce: opCount 3e7 sendbuff 0x7f recvbuff 0x7f count 8 datatype 9 op 0 "
      "root 0 comm 0x5 [nranks=8] stream 0x1\n";
  const extract::ScannedBlock scanned =
      load_ruleset()->extractor->matcher().scan(scan::Block(routine), scan::Peeler(scan::built_in_formats()));
  CHECK(scanned.hits.empty());
  CHECK(scanned.anchors.empty());
  CHECK(scanned.traces.size() == 1);
}

TEST_CASE("a log reads the same however it was saved or wrapped") {
  const std::map<std::string, std::string> forms{
      {"plain", failing_log},
      {"CRLF", base::replace_all(failing_log, "\n", "\r\n")},
      {"BOM", "\xef\xbb\xbf" + failing_log},
      {"UTF-16LE", as_utf16(failing_log, false, true)},
      {"UTF-16BE", as_utf16(failing_log, true, true)},
      {"UTF-16LE without a BOM", as_utf16(failing_log, false, false)},
      {"no final line feed", failing_log.substr(0, failing_log.size() - 1)},
      {"invalid UTF-8", base::replace_all(failing_log, "RuntimeError: ", "RuntimeError: \xff\xc3 ")},
      {"NUL holes",
       std::string(600'000, '\0') + base::replace_all(failing_log, "out of", std::string("out\0\0 of", 8))},
      {"colours", base::replace_all(failing_log, "CUDA out", "\x1b[1;35mCUDA\x1b[0m out")},
      {"a long progress bar",
       base::replace_all(std::string(9000, '*'), "*", " 9%|#| 9/99 [00:01<00:09, 9it/s]\r") + failing_log},
      {"CRI", each_line(failing_log,
                        [](const std::string& line) { return "2026-03-04T10:15:02.1Z stderr F " + line; })},
      {"srun and tee",
       each_line(failing_log, [](const std::string& line) { return " 0: [default1]:" + line; })},
      {"Docker", each_line(failing_log,
                           [](const std::string& line) {
                             return base::Json{{"log", line + "\n"},
                                               {"stream", "stderr"},
                                               {"time", "2026-03-04T10:15:02.1Z"}}
                                 .dump();
                           })},
  };
  for (const auto& form : forms) {
    CAPTURE(form.first);
    const Verdict verdict = analyse_texts({{"job", form.second}}).verdict;
    CHECK(verdict.sub_domain == "cuda_oom");
    CHECK(verdict.root_cause.place.rank == base::Rank{1});
    CHECK(verdict.root_cause.evidence.at(0).line == 5);
    CHECK(verdict.other_causes.empty());
  }
}

TEST_CASE("a failure is read alike wherever a block's end falls in it, on any number of threads") {
  const std::string filler = "[rank0]: 2026-03-04 10:00:00 tokens 4096 " + std::string(960, '.') + "\n";
  const std::size_t whole_lines = scan::BlockReader::default_block_size / filler.size();
  for (std::size_t slack = 0; slack < failing_log.size() + 40; slack += 37) {
    std::string log = base::replace_all(std::string(whole_lines - 1, '*'), "*", filler);
    log +=
        std::string(scan::BlockReader::default_block_size - log.size() - slack - 1, '.') + "\n" + failing_log;
    log += base::replace_all(std::string(3 * whole_lines, '*'), "*", filler);
    std::string first;
    for (const unsigned threads : {1U, 4U}) {
      base::ThreadPool pool(threads);
      Analyser analyser(load_ruleset(), {}, pool);
      bundle::PrefixedSource source(log);
      analyser.consumer()({.name = "job"}, source);
      const Verdict verdict = analyser.finish({}, {}).verdict;
      CHECK(verdict.sub_domain == "cuda_oom");
      CHECK(verdict.root_cause.evidence.at(0).line == whole_lines + 5);
      if (first.empty()) first = to_json(verdict, true).dump();
      CHECK(to_json(verdict, true).dump() == first);
    }
  }
}

TEST_CASE("what is kept of a log does not grow with its length, and its counts stay exact") {
  std::string same;
  std::string different;
  for (int i = 0; i < 3000; ++i) {
    same += "[rank0]: RuntimeError: CUDA error: unspecified launch failure\n";
    different += fmt::format("[rank0]: KeyError: 'key{}'\n", i);
  }
  for (const std::string& log : {same, different}) {
    const Analysis analysis = analyse_texts({{"job", log}});
    CHECK(analysis.incident.events.size() <= 64);
    CHECK(analysis.verdict.root_cause.count == 3000);
    CHECK(analysis.verdict.root_cause.evidence.at(0).line == 1);
  }
}

TEST_CASE("the latest of a long history of faults is never the one that is dropped") {
  std::string kernel;
  for (int day = 0; day < 200; ++day) {
    kernel +=
        fmt::format("2025-{:02}-{:02}T01:00:00+0000 gpu01 kernel: NVRM: Xid (PCI:0000:1a:00): 119, Timeout\n",
                    day / 25 + 1, day % 25 + 1);
  }
  kernel += "2026-03-04T10:05:01+0000 gpu01 kernel: NVRM: Xid (PCI:0000:1a:00): 119, Timeout\n";
  const Verdict verdict = analyse_texts({{"kern.log", kernel}, {"job", timeout_line(0)}}).verdict;
  CHECK(verdict.root_cause.evidence.at(0).line == 201);
}

TEST_CASE("a verdict survives being written and read back") {
  const Verdict verdict = analyse_texts({{"job", init_line(1, 2) + failing_log}}).verdict;
  CHECK(to_json(verdict_from_json(to_json(verdict), "v")) == to_json(verdict));
  CHECK_CONTAINS(test::error_from([] { verdict_from_json(base::Json::object(), "v"); }), "v: this is not");
}

}  // namespace gpuforensics::attribute
