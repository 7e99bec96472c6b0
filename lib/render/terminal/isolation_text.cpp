#include "render/terminal/isolation_text.hpp"

#include <fmt/core.h>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::render {
namespace {

/// Longer cells are cut, so that one long entry does not widen every row.
constexpr std::size_t run_nodes_width = 40;
constexpr std::size_t run_reason_width = 60;

std::string runs_table(const std::vector<fleet::TestRun>& runs, const Terminal& terminal) {
  constexpr std::size_t most = 24;
  const std::size_t first = runs.size() > most ? runs.size() - most : 0;
  std::vector<std::vector<Terminal::Cell>> rows;
  for (std::size_t i = first; i < runs.size(); ++i) {
    const fleet::TestRun& run = runs[i];
    rows.push_back({{std::to_string(i + 1), Tone::faint},
                    {run.purpose},
                    {base::shorten(base::format_hostlist(run.nodes), run_nodes_width)},
                    {run.failed ? "failed" : "passed", run.failed ? Tone::bad : Tone::good},
                    {base::shorten(run.reason, run_reason_width), Tone::faint}});
  }
  const std::string heading = first == 0 ? "Runs" : fmt::format("The last {} of {} runs", most, runs.size());
  return "\n" + terminal.paint(Tone::strong, heading) + "\n" + terminal.table(rows, "  ");
}

}  // namespace

std::string run_sentence(std::size_t number, const fleet::TestRun& run) {
  return fmt::format("Run {}, {}: {} {}{}.", number, run.purpose, base::format_hostlist(run.nodes),
                     run.failed ? "failed" : "passed", run.reason.empty() ? "" : ": it " + run.reason);
}

std::string isolation_text(const fleet::Isolation& isolation, const Terminal& terminal) {
  const fleet::SearchResult& result = isolation.result;
  const auto command = [&](const std::string& text) {
    return "  " + terminal.paint(Tone::command, text) + "\n";
  };
  std::string out = terminal.wrap("", isolation.conclusion, Tone::strong);
  if (!isolation.runs.empty()) out += runs_table(isolation.runs, terminal);
  if (result.next) {
    out += "\n" + terminal.paint(Tone::strong, "Next test") + ", on " +
           base::counted(result.next->nodes.size(), "node") + ":\n" +
           command(base::join(result.next->nodes, ","));
  }
  out += "\n" + terminal.wrap("", isolation.advice);
  const std::string ledger = base::shell_quote(isolation.ledger);
  if (result.next && isolation.manual)
    out += command("gpuforensics isolate --ledger " + ledger + " --outcome fail");
  if (!result.suspects.empty() && !isolation.runs.empty()) {
    // A run by hand is dated when its outcome is entered, which may be long after it began.
    constexpr std::chrono::hours lead_up(1);
    const base::Time since =
        std::chrono::floor<std::chrono::minutes>(isolation.runs.front().time.value_or(base::now()) - lead_up);
    out += command(fmt::format("gpuforensics collect {} --via auto --nodes {} --since {}", ledger,
                               base::shell_quote(base::format_hostlist(result.suspects)),
                               base::format_time(since)));
  }
  return out;
}

}  // namespace gpuforensics::render
