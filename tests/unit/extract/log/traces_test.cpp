#include <random>

#include "attribute/rules/ruleset.hpp"
#include "extract/log/collective_trace.hpp"
#include "extract/log/matcher.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

/// "count, last line" by "host:pid comm".
using TraceTable = std::map<std::string, std::pair<std::uint64_t, std::uint64_t>>;

TraceTable traces_in(const std::string& log, std::size_t block_size) {
  const auto ruleset = load_ruleset();
  bundle::PrefixedSource source(log);
  scan::BlockReader blocks(source, base::mib, block_size);
  const scan::Peeler peeler(ruleset->catalogue.formats());
  extract::TraceTotals totals;
  std::uint64_t line = 1;
  while (auto block = blocks.next()) {
    extract::ScannedBlock scanned = ruleset->extractor->matcher().scan(std::move(*block), peeler);
    scanned.first_line = line;
    totals.add(scanned);
    line += scanned.line_feeds;
  }
  const std::vector<std::string_view> lines = base::lines(log);
  TraceTable table;
  for (const extract::CollectiveTrace& trace : totals.finish("job.log")) {
    CHECK(trace.last.text == lines.at(trace.last.line - 1).substr(3));
    const std::string name = fmt::format("{}:{} {}", trace.place.host, trace.place.pid.value(), trace.comm);
    CHECK(table.try_emplace(name, trace.count, trace.last.line).second);
  }
  return table;
}

}  // namespace

TEST_CASE("each process and communicator gets its own traces, however alike and mixed their lines are") {
  std::minstd_rand random(4);
  // Mostly the first two, which differ in a digit alone.
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % (random() % 5 == 0 ? choices.size() : 2)];
  };
  std::string log;
  TraceTable expected;
  for (std::uint64_t line = 1; line <= 3000;) {
    const std::string process = pick({"gpu01", "gpu02", "gpu0a", "gpu002"}) + ":" + pick({"71", "72", "171"});
    const std::string operation = pick({"AllReduce", "AllReduce", "AllGather", "Send", "Recv"});
    const std::string word = pick({"comm", "comm", "0omm"});
    const std::string comm = pick({"0x55d0c0a1b2c0", "0x55d0c0a1b2f9", "0x5", "0x55d0c0a1b2c00"});
    const std::string text =
        fmt::format("0: {}:99 [{}] NCCL INFO {}: opCount {} root 0 {} {} [nranks=8]\n", process, random() % 8,
                    operation, pick({"a1", "a2", "100"}), word, comm);
    for (auto repeats = 1 + random() % 2; repeats > 0; --repeats, ++line) {
      log += text;
      if (word != "comm") continue;
      auto& [count, last] = expected[process + " " + (operation.starts_with("All") ? comm : operation)];
      ++count;
      last = line;
    }
  }
  CHECK(expected.size() > 30);
  for (const std::size_t block_size : {100, 4000, 1'000'000}) {
    CAPTURE(block_size);
    CHECK((traces_in(log, block_size) == expected));
  }
}

}  // namespace gpuforensics::attribute
