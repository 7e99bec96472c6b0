#include "fleet/isolate/isolate.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

SearchSpec merged_spec(SearchSpec asked, const SearchSpec& recorded) {
  if (asked.nodes.empty()) asked.nodes = recorded.nodes;
  if (asked.first_suspects.empty()) asked.first_suspects = recorded.first_suspects;
  if (asked.known_good.empty()) asked.known_good = recorded.known_good;
  if (asked.repeat == 0) asked.repeat = recorded.repeat;
  if (asked.nodes.empty()) {
    throw base::Error("", "there are no nodes to search", "Give --nodes HOSTLIST, or --from a failed job.");
  }
  require_host_names(joined(asked.nodes, asked.known_good));
  if (without(asked.known_good, asked.nodes) != asked.known_good) {
    throw base::Error("--good", "some of these nodes are also being searched",
                      "Name healthy nodes from outside the allocation, or leave the flag out.");
  }
  return asked;
}

std::string suspects_sentence(const SearchResult& result) {
  const bool one = result.suspects.size() == 1;
  return fmt::format("{} failed twice beside nodes that passed without it{}.",
                     one ? result.suspects.front() : "Each of " + base::format_hostlist(result.suspects),
                     result.size > 2 ? fmt::format(", though only in runs of {} nodes", result.size) : "");
}

std::string doubt_sentence(const SearchResult& result) {
  if (result.nothing_passed) return "no run passed, so there is nothing healthy to compare with";
  const std::string group = base::format_hostlist(result.left);
  if (result.intermittent) return fmt::format("{} failed, but the same test both passed and failed", group);
  return fmt::format("{} failed, but the failure followed no one node, size or pair of groups", group);
}

std::string finding_sentence(const Isolation& isolation) {
  const SearchResult& result = isolation.result;
  const std::size_t others = isolation.spec.nodes.size() - result.suspects.size();
  const std::string runs = base::counted(isolation.runs.size(), "run");
  switch (result.finding) {
    case SearchFinding::unfinished:
      return fmt::format("The search cannot tell yet, after {}.", runs);
    case SearchFinding::not_reproduced:
      return fmt::format(
          "The failure did not reproduce: {} passed {}. That does not prove the nodes healthy.",
          base::format_hostlist(isolation.spec.nodes), base::counted(isolation.spec.repeat, "run"));
    case SearchFinding::bad_nodes:
      return fmt::format(
          "The evidence points to {}. {}{} That is evidence from {}, not proof.",
          base::format_hostlist(result.suspects), suspects_sentence(result),
          others == 0 ? "" : fmt::format(" The other {} passed.", base::counted(others, "node")), runs);
    case SearchFinding::scale_boundary:
      return fmt::format(
          "The evidence points to a scale boundary and to no single node: {} failed every time, and {} "
          "passed.",
          base::counted(result.left.size(), "node"), base::counted(result.left.size() - 1, "node"));
    case SearchFinding::group_pair:
      return fmt::format(
          "The evidence points to the path between two groups and to no single node: {} and {} passed apart "
          "and failed together.{}",
          base::format_hostlist(result.left), base::format_hostlist(result.right),
          result.witness.empty()
              ? ""
              : " The smallest run that failed was " + base::join(result.witness, " with ") + ".");
    case SearchFinding::inconclusive:
      break;
  }
  return fmt::format("The search cannot tell which nodes are bad: {}.", doubt_sentence(result));
}

std::string advice_for(const Isolation& isolation) {
  const SearchResult& result = isolation.result;
  const std::string repeat =
      fmt::format("--repeat {}", std::max<std::uint64_t>(5, isolation.spec.repeat * 2));
  switch (result.finding) {
    case SearchFinding::unfinished:
      return isolation.manual
                 ? "Run the next test, then give its result with --outcome pass or --outcome fail."
                 : "Give the same command with a higher --max-runs to go on.";
    case SearchFinding::not_reproduced:
      return fmt::format("Try again with {}, or with a test that is closer to the job.", repeat);
    case SearchFinding::bad_nodes:
      return "Collect evidence from the suspects before anything is repaired, and run the job without them.";
    case SearchFinding::scale_boundary:
      return "Check what grows with the job: timeouts, limits on memory and open files, and the switch tier "
             "that larger runs reach.";
    case SearchFinding::group_pair:
      return "Check the switches, uplinks and routes between the two groups.";
    case SearchFinding::inconclusive:
      break;
  }
  return result.intermittent ? fmt::format("Give the same command with {}; the runs so far are kept.", repeat)
                             : "Check that the test can pass at all, and name healthy nodes with --good.";
}

}  // namespace

Isolation isolate(const IsolateRequest& request) {
  // A mistake in the flags should leave no empty ledger behind.
  std::error_code ignored;
  if (!std::filesystem::exists(request.ledger, ignored)) merged_spec(request.spec, {});
  Ledger ledger(request.ledger);
  const SearchSpec spec = merged_spec(request.spec, ledger.spec());
  const bool manual = request.test.command.empty();
  ledger.begin(spec, manual ? TestIdentity() : identity_of(request.test));

  const std::uint64_t max_runs = request.max_runs > 0 ? request.max_runs : 200 * spec.repeat;
  std::optional<bool> by_hand = request.failed_by_hand;
  const auto run_next = [&](const NextTest& next) -> std::optional<bool> {
    if (manual ? !by_hand : ledger.runs().size() >= max_runs) return std::nullopt;
    TestRun run{.nodes = next.nodes, .purpose = next.purpose, .time = base::now()};
    base::ProcessResult process;
    if (manual) {
      run.failed = *std::exchange(by_hand, std::nullopt);
    } else {
      process = run_node_test(request.test, run, request.cancelled);
    }
    ledger.add(run);
    if (!manual && !request.output_folder.empty())
      keep_output(request.output_folder, fmt::format("run-{:03}", ledger.runs().size()), process);
    if (request.on_run) request.on_run(ledger.runs().size(), run);
    return run.failed;
  };

  Isolation out{.spec = spec, .ledger = request.ledger, .manual = manual};
  out.result = search(spec, ledger.runs(), run_next);
  if (by_hand) {
    throw base::Error("--outcome", "the search has ended, so no test is waiting for an outcome",
                      "Leave the flag out to see the conclusion.");
  }
  out.runs = ledger.runs();
  out.conclusion = finding_sentence(out);
  if (out.result.finding != SearchFinding::bad_nodes && !out.result.suspects.empty()) {
    out.conclusion += " Apart from that: " + suspects_sentence(out.result);
  }
  if (out.result.finding == SearchFinding::bad_nodes && out.result.intermittent) {
    out.conclusion += " The fault comes and goes, so another bad node may have passed by luck.";
  }
  out.advice = advice_for(out);
  if (!out.result.next)
    ledger.conclude(std::string(name_of(out.result.finding)), out.result.suspects, out.conclusion);
  return out;
}

std::string_view name_of(SearchFinding finding) {
  constexpr std::array names{"unfinished",     "not_reproduced", "bad_nodes",
                             "scale_boundary", "group_pair",     "inconclusive"};
  return names.at(static_cast<std::size_t>(finding));
}

base::Json to_json(const Isolation& isolation) {
  const SearchResult& result = isolation.result;
  base::Json out{{"schema", "gpuforensics.isolation/1"},
                 {"finding", name_of(result.finding)},
                 {"suspects", result.suspects},
                 {"conclusion", isolation.conclusion},
                 {"advice", isolation.advice},
                 {"intermittent", result.intermittent},
                 {"smallest_failing_size", nullptr},
                 {"groups", base::Json::array()},
                 {"next", nullptr},
                 {"nodes", isolation.spec.nodes},
                 {"ledger", isolation.ledger},
                 {"runs", isolation.runs.size()},
                 {"attempts", base::Json::array()}};
  if (result.finding == SearchFinding::scale_boundary) out["smallest_failing_size"] = result.left.size();
  if (result.finding == SearchFinding::group_pair)
    out["groups"] = std::vector<HostGroup>{result.left, result.right};
  if (result.next) out["next"] = {{"nodes", result.next->nodes}, {"purpose", result.next->purpose}};
  for (const TestRun& run : isolation.runs) out["attempts"].push_back(to_json(run));
  return out;
}

}  // namespace gpuforensics::fleet
