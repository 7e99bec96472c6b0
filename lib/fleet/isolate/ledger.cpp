#include "fleet/isolate/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "fleet/stored.hpp"

namespace gpuforensics::fleet {
namespace {

base::Json seconds_json(const std::optional<base::Duration>& duration) {
  return duration ? base::Json(base::to_seconds(*duration)) : base::Json();
}

std::optional<base::Duration> duration_at(const base::Json& entry, std::string_view key) {
  const auto seconds = base::json_double(entry, key);
  return seconds ? std::optional(base::from_seconds(*seconds)) : std::nullopt;
}

/// Whether the run would have ended the same way under this timeout.
bool holds_under(const TestRun& run, base::Duration timeout) {
  return !run.duration || (run.reason.starts_with("did not end") == (*run.duration >= timeout));
}

/// How the recorded test differs from the one that is asked for, as a clause, or "".
std::string other_test(const TestIdentity& recorded, const std::vector<TestRun>& runs,
                       const TestIdentity& asked) {
  if (runs.empty() || asked.description.empty()) return {};
  if (recorded.description.empty()) return "made by hand";
  if (recorded.description != asked.description) return "of another test: " + recorded.description;
  if (!recorded.timeout) {
    const auto holds = [&](const TestRun& run) { return holds_under(run, *asked.timeout); };
    return std::all_of(runs.begin(), runs.end(), holds) ? "" : "of another test, with another --timeout";
  }
  if (recorded.settings != asked.settings) return "of another test, with " + recorded.settings;
  if (std::chrono::abs(*recorded.timeout - asked.timeout.value()) < std::chrono::milliseconds(1)) return {};
  return "of another test, with a --timeout of " + base::format_duration(*recorded.timeout);
}

base::Json search_entry(const SearchSpec& spec, const TestIdentity& test) {
  return {{"entry", "search"},
          {"nodes", spec.nodes},
          {"first_suspects", spec.first_suspects},
          {"known_good", spec.known_good},
          {"repeat", spec.repeat},
          {"test", base::or_null(test.description)},
          {"settings", base::or_null(test.settings)},
          {"timeout_s", seconds_json(test.timeout)}};
}

SearchSpec read_search(const base::Json& entry) {
  return {as_group(texts_at(entry, "nodes")), as_group(texts_at(entry, "first_suspects")),
          as_group(texts_at(entry, "known_good")),
          static_cast<std::uint64_t>(std::max<std::int64_t>(1, base::json_int(entry, "repeat").value_or(1)))};
}

TestRun read_run(const base::Json& entry, const std::string& path) {
  const std::string outcome = base::json_text(entry, "outcome");
  if (outcome != "pass" && outcome != "fail") {
    throw base::Error(path, fmt::format("a run's outcome is '{}'", outcome), "Change it to pass or fail.");
  }
  TestRun run{as_group(texts_at(entry, "nodes")), base::json_text(entry, "purpose"), outcome == "fail",
              base::json_text(entry, "reason"), time_at(entry, "time")};
  run.duration = duration_at(entry, "duration_s");
  if (const auto status = base::json_int(entry, "exit_status")) run.exit_status = static_cast<int>(*status);
  run.measured = base::json_double(entry, "measured");
  return run;
}

}  // namespace

HostGroup as_group(std::vector<std::string> hosts) {
  base::sort_unique(hosts, base::natural_less);
  return hosts;
}

base::Json to_json(const TestRun& run) {
  return {{"nodes", run.nodes},
          {"purpose", run.purpose},
          {"outcome", run.failed ? "fail" : "pass"},
          {"reason", base::or_null(run.reason)},
          {"time", time_json(run.time)},
          {"duration_s", seconds_json(run.duration)},
          {"exit_status", base::or_null(run.exit_status)},
          {"measured", base::or_null(run.measured)}};
}

Ledger::Ledger(const std::string& path)
    : journal_{path, "gpuforensics.ledger/1", "an isolation ledger"},
      lock_(FileLock::try_take(path, "search")) {
  if (!lock_) {
    throw base::Error(path, "another search is using this ledger", "Wait for it, or name another file.");
  }
  for (const base::Json& entry : journal_.read()) {
    const std::string kind = base::json_text(entry, "entry");
    concluded_ = kind == "conclusion";
    if (kind == "attempt") runs_.push_back(read_run(entry, path));
    if (kind == "search") {
      spec_ = read_search(entry);
      test_ = {base::json_text(entry, "test"), base::json_text(entry, "settings"),
               duration_at(entry, "timeout_s")};
    }
  }
}

void Ledger::begin(const SearchSpec& spec, const TestIdentity& test) {
  if (!runs_.empty() && spec.nodes != spec_.nodes) {
    throw base::Error(journal_.path, "it records a search of " + base::format_hostlist(spec_.nodes),
                      "Leave out --nodes to go on with that search, or name a new ledger.");
  }
  if (const std::string other = other_test(test_, runs_, test); !other.empty()) {
    throw base::Error(journal_.path, "its runs were " + other,
                      "Give that test again to go on with the search, or name a new ledger.");
  }
  const TestIdentity kept_test = test.description.empty() ? test_ : test;
  const base::Json entry = search_entry(spec, kept_test);
  if (entry == search_entry(spec_, test_)) return;
  journal_.append(entry);
  spec_ = spec;
  test_ = kept_test;
  concluded_ = false;
}

void Ledger::add(const TestRun& run) {
  base::Json entry{{"entry", "attempt"}, {"attempt", runs_.size() + 1}};
  entry.update(to_json(run));
  journal_.append(entry);
  runs_.push_back(run);
  concluded_ = false;
}

void Ledger::conclude(const std::string& finding, const HostGroup& suspects, const std::string& conclusion) {
  if (concluded_) return;
  journal_.append(
      {{"entry", "conclusion"}, {"finding", finding}, {"suspects", suspects}, {"conclusion", conclusion}});
  concluded_ = true;
}

}  // namespace gpuforensics::fleet
