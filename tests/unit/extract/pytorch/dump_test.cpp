#include <fmt/core.h>

#include <map>

#include "attribute/detectors/log_detectors.hpp"
#include "support/support.hpp"
#include "unit/extract/job_files.hpp"

namespace gpuforensics::extract::job {
namespace {

using Files = std::map<std::string, std::string>;

/// A JSON dump from entries like "GROUP SEQUENCE OPERATION STATE [ELEMENTS [TYPE]]", parted by commas.
/// Group 0 is ranks 0-3, group 1 ranks 0-1, group 2 ranks 2-3 and group 3 ranks 1 and 3.
std::string dump_of(std::string_view script) {
  const char* members[] = {"[0, 1, 2, 3]", "[0, 1]", "[2, 3]", "[1, 3]"};
  std::vector<std::string> entries;
  std::vector<std::string> config;
  for (const std::string_view entry : base::split(script, ',')) {
    const auto words = base::words(entry);
    entries.push_back(fmt::format(
        R"({{"process_group": ["{0}", ""], "pg_id": {0}, "collective_seq_id": {1}, "profiling_name": "nccl:{2}", "state": "{3}",)"
        R"( "retired": {4}, "input_sizes": [[{5}]], "input_dtypes": ["{6}"], "time_created_ns": 1772590474000000001}})",
        words[0], words[1], base::replace_all(words[2], ":", " "), words[3], words[3] == "retired",
        words.size() > 4 ? words[4] : "8", words.size() > 5 ? words[5] : "Float"));
    config.push_back(fmt::format(R"("{}": {{"ranks": "{}"}})", words[0], members[words[0][0] - '0']));
  }
  return fmt::format(R"({{"pg_config": {{{}}}, "entries": [{}]}})", base::join(config, ","),
                     base::join(entries, ",\n"));
}

/// "kind:ranks" for each finding, with its confidence if it states one.
std::string detect_in(const Files& files, TerminalState state = TerminalState::unknown) {
  incident::Incident incident;
  incident::Attempt attempt;
  attempt.state = state;
  for (const auto& [name, text] : files) {
    incident.job_facts.append(read_job_file(text, name).job);
    if (!name.starts_with("other")) attempt.files.insert(name);
  }
  attribute::detectors::Events found;
  attribute::detectors::detect_waits({incident, &attempt, {}}, found);
  std::vector<std::string> parts;
  for (const incident::PlacedEvent& event : found) {
    std::string part = event.kind.substr(event.kind.find('.') + 1) + ":";
    part += !event.ranks.empty() ? base::format_ranks(event.ranks)
            : event.place.rank   ? base::format_ranks({*event.place.rank})
                                 : event.place.host;
    if (event.fields.has("confidence")) part += "/" + std::string(event.fields.get("confidence"));
    parts.push_back(part);
  }
  return base::join(parts, " ");
}

/// A null script is a rank without a dump.
Files dumps_of(const std::vector<const char*>& scripts) {
  Files files;
  for (std::size_t rank = 0; rank < scripts.size(); ++rank) {
    if (scripts[rank] != nullptr) files[fmt::format("trace_{}.json", rank)] = dump_of(scripts[rank]);
  }
  return files;
}

TEST_CASE("dumps name the rank that waits for nobody, or the odd one") {
  const char* done = "0 5 all_reduce completed";
  const char* waits = "0 5 all_reduce completed, 0 6 all_reduce scheduled";
  const char* gloo = "0 5 all_reduce retired, 0 6 all_reduce retired";
  const char* started = "0 6 all_reduce started";
  const struct {
    const char* story;
    std::vector<const char*> scripts;
    const char* findings;
  } rows[] = {
      {"healthy", {done, done, done, done}, ""},
      {"healthy under Gloo", {gloo, gloo, nullptr, gloo}, ""},
      {"healthy, dumped at different times", {"0 2 all_reduce completed", done, done, done}, ""},
      {"absent", {waits, waits, done, waits}, "rank_absent:2/high"},
      {"absent under Gloo", {gloo, "0 5 all_reduce retired", gloo, gloo}, "rank_absent:1/high"},
      {"absent, and another dump is missing", {nullptr, waits, done, waits}, "rank_absent:2/high"},
      {"through a sub-group",
       {waits, waits, "0 5 all_reduce completed, 2 9 all_gather scheduled",
        "0 5 all_reduce completed, 2 8 all_gather completed"},
       "rank_absent:3/high"},
      {"through a receive, whose peer is numbered within its group",
       {waits, "0 5 all_reduce completed, 3 0 recv:0<-1 scheduled", waits, done},
       "rank_absent:3/high"},
      {"a batch of transfers that ended",
       {done, "0 5 all_reduce completed, 3 0 recv:0<-1 scheduled, 3 0 coalesced completed", done, done},
       ""},
      {"no dump", {waits, nullptr, waits, waits}, "unaccounted:"},
      {"through a sub-group to a rank with no dump",
       {waits, waits, "0 5 all_reduce completed, 2 9 all_gather scheduled", nullptr},
       "unaccounted:"},
      {"two dumps missing", {waits, nullptr, waits, nullptr}, "unaccounted:"},
      {"all entered", {waits, waits, waits, waits}, "stuck_inside:0-3"},
      {"one GPU never began", {started, started, started, waits}, "rank_absent:3"},
      {"operation", {waits, "0 6 broadcast scheduled", waits, waits}, "odd_collective:1"},
      {"size", {waits, waits, waits, "0 6 all_reduce scheduled 9"}, "odd_collective:3"},
      {"type", {"0 6 all_reduce scheduled 8 Half", waits, waits, waits}, "odd_collective:0"},
      {"even split", {waits, waits, "0 6 broadcast scheduled", "0 6 broadcast scheduled"}, "odd_collective:"},
      {"two ranks in different groups, each held up by nobody",
       {"1 4 all_gather scheduled", "1 3 all_gather completed", "2 8 all_gather completed",
        "2 9 all_gather scheduled"},
       "rank_absent:1-2/high"},
      {"its GPU stopped in a collective that the others finished",
       {waits, "0 4 all_reduce scheduled, 0 5 all_reduce scheduled", waits, waits},
       "rank_absent:1"},
      {"its broadcast never arrived, though the others went on",
       {"0 5 broadcast completed, 0 6 broadcast scheduled", "0 5 broadcast scheduled",
        "0 5 broadcast completed, 0 6 broadcast scheduled",
        "0 5 broadcast completed, 0 6 broadcast scheduled"},
       "stuck_inside:1"},
      {"a sub-group is stuck with all its members inside, and the rest wait for it",
       {waits, waits, "0 5 all_reduce completed, 2 9 all_gather scheduled",
        "0 5 all_reduce completed, 2 9 all_gather scheduled"},
       "stuck_inside:2-3"},
      {"the same, when its members have queued the next collective too",
       {waits, waits, "0 5 all_reduce completed, 2 9 all_gather scheduled, 0 6 all_reduce scheduled",
        "0 5 all_reduce completed, 2 9 all_gather scheduled, 0 6 all_reduce scheduled"},
       "stuck_inside:2-3"},
      {"all queued the same two collectives, one rank in the other order",
       {"1 1 all_gather scheduled, 0 6 all_reduce scheduled",
        "0 6 all_reduce scheduled, 1 1 all_gather scheduled", waits, waits},
       "deadlock:0"},
      {"uneven all-to-all", {"1 1 all_to_all retired 3", "1 1 all_to_all retired 4"}, ""},
      {"groups entered in different orders",
       {waits, "0 5 all_reduce completed, 1 1 all_gather scheduled", waits, waits},
       "deadlock:1"},
  };
  for (const auto& row : rows) {
    INFO(std::string(row.story));
    CHECK(detect_in(dumps_of(row.scripts)) == row.findings);
  }
  CHECK(detect_in(dumps_of({waits, waits, done, waits}), TerminalState::completed).empty());
  Files files = dumps_of({done, done, done, done});
  files["other/trace_1.json"] = dump_of("0 5 broadcast scheduled");
  CHECK(detect_in(files).empty());
}

TEST_CASE("a dump's rank comes from its groups or its name") {
  const std::pair<const char*, int> names[] = {{"run7/nccl_trace_rank_2", 2}, {"_dump_3", 3},
                                               {"rank1_step200.json", 1},     {"rank_3/dump.json", 3},
                                               {"trace_2.json.gz", 2},        {"trace_2026", -1}};
  for (const auto& row : names) {
    const Findings findings = read_job_file(dump_of("0 5 all_reduce completed"), row.first);
    CHECK(base::number(findings.events.at(0).place.rank.value_or(base::Rank{-1})) == row.second);
    CHECK(findings.problems.empty() == (row.second >= 0));
    CHECK(findings.events[0].fields.get("world_size") == "4");
    CHECK(time_text(findings.events[0].stamp) == "2026-03-04T02:14:34Z");
  }
  CHECK(read_job_file(dump_of("2 1 barrier completed, 3 1 barrier completed"), "a").job.dumps.at(0).rank ==
        base::Rank{3});
}

TEST_CASE("a dump of only the active entries still shows where an idle rank stands") {
  Files files = dumps_of({"0 6 all_reduce scheduled", "0 6 all_reduce scheduled"});
  const auto idle = [](int reached) {
    return fmt::format(
        R"({{"pg_config": {{"0": {{"ranks": "[0, 1, 2, 3]"}}}}, "pg_status": {{"0": {{"last_enqueued_collective": "{}"}}}}}})",
        reached);
  };
  files["trace_2"] = idle(6);
  files["trace_3"] = idle(5);
  CHECK(detect_in(files) == "rank_absent:3/high");
}

std::string ras_report(std::string_view details) {
  return R"(Job summary
===========

  Nodes  Processes         GPUs  Processes     GPUs
(total)   per node  per process    (total)  (total)
      2          8            1         16       16

Communicators... (0.00s)
=============

Group     Comms     Nodes     Ranks     Ranks     Ranks    Status  Errors
    #  in group  per comm  per node  per comm  in group
    0         1         2         8        16        16   RUNNING  MISMATCH
    1         2         1         8         8        16   RUNNING  MISMATCH

)" + std::string(details);
}

std::string ras_lag(std::string_view heading, int reached, int rank = 11) {
  return fmt::format(R"({} (9f3c1a7be2d04c11) MISMATCH
  Communicator ranks have different AllReduce operation counts
  15 ranks have launched up to operation {}
  Rank {} has launched up to operation {} -- GPU 3 managed by process 4121 on node 10.0.0.12
)",
                     heading, reached + 1, rank, reached);
}

TEST_CASE("a RAS lag counts only if it persists or the job failed") {
  const std::string lag = ras_report(ras_lag("#0-0", 6649));
  CHECK(detect_in({{"ras", lag}}) == "ras_lag:11");
  CHECK(detect_in({{"ras", lag + lag}}) == "rank_absent:11");
  CHECK(detect_in({{"ras", lag}}, TerminalState::failed) == "rank_absent:11");
  CHECK(detect_in({{"ras", lag + ras_report(ras_lag("#0-0", 7000))}}).empty());
  CHECK(detect_in({{"ras", ras_report(ras_lag("#1-1", 6649, 3))}}) == "ras_lag:10.0.0.12");
  const std::string mismatch = lag + R"(  Communicator ranks have different Broadcast operation counts
  15 ranks have not launched any operations
  Rank 11 has launched up to operation 1 -- GPU 3 managed by process 4121 on node 10.0.0.12
)";
  CHECK(detect_in({{"ras1", mismatch}, {"ras2", mismatch}}) == "deadlock:11");
}

TEST_CASE("RAS names a dead process, in text and in JSON that lacks a comma") {
  CHECK(detect_in({{"ras", ras_report(R"(DEAD
  1 job process is considered dead (unreachable via the RAS network)
  Process 4121 on node 10.0.0.12 managing GPU 3

#0-0 (9f3c1a7be2d04c11) INCOMPLETE
  Missing communicator data from 1 rank
  The missing rank: 11
)")}}) == "process_lost:11");
  CHECK(detect_in({{"ras.json", R"({"communicators_count": 1, "communicators": [{"hash": "0x1", "size": 2,
"ranks": [{"rank": 0, "host": "10.0.0.11", "pid": 7, "collective_counts": {"AllReduce": 4}}],
"missing_ranks": [{"rank": 1, "host": "10.0.0.12", "pid": 8
  "status": {"unresponsive": true, "considered_dead": false}}]}]})"}}) == "process_lost:1");
}

}  // namespace
}  // namespace gpuforensics::extract::job
