#include "attribute/verdict/attempt_events.hpp"

#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

std::string time_in_hour(int hour, int minute) {
  return fmt::format("2026-03-{:02}T{:02}:{:02}:00", 1 + hour / 24, hour % 24, minute);
}

/// A job on 64 nodes that is requeued each hour, after an Xid on the next of them.
Files requeued_job(int attempts) {
  Files files{{"sacct.txt", "JobID|State|ExitCode|Start|End|NodeList\n"}};
  for (int i = 0; i < attempts; ++i) {
    files["sacct.txt"] +=
        fmt::format("77|NODE_FAIL|1:0|{}|{}|gpu[00-63]\n", time_in_hour(i, 0), time_in_hour(i, 50));
    files[fmt::format("gpu{:02}/journal.log", i % 64)] += fmt::format(
        "{}+0000 gpu{:02} kernel: NVRM: Xid (PCI:0000:1a:00): 79, pid={}, GPU has fallen off the bus.\n",
        time_in_hour(i, 49), i % 64, 5000 + i);
  }
  return files;
}

}  // namespace

TEST_CASE("each of many attempts is judged by a bounded number of events, and blames its own node") {
  const Analysis analysis = analyse_texts(requeued_job(320), {.attempt = "200"});
  const AttemptEvents events(analysis.incident);
  REQUIRE(analysis.other_verdicts.size() == 319);
  for (const Verdict& other : analysis.other_verdicts) {
    const int attempt = other.workload.attempt;
    CHECK(events.near(analysis.incident.attempts.at(attempt - 1)).size() < 32);
    CHECK(other.root_cause.place.host == fmt::format("gpu{:02}", (attempt - 1) % 64));
  }
  CHECK(analysis.verdict.root_cause.place.host == "gpu07");
  std::uint64_t dismissed = 0;
  for (const Finding& finding : analysis.verdict.interesting) dismissed += finding.count;
  CHECK(dismissed == 319);
}

TEST_CASE("each of a few attempts is judged by every event") {
  const Analysis analysis = analyse_texts(requeued_job(20));
  const AttemptEvents events(analysis.incident);
  for (const incident::Attempt& attempt : analysis.incident.attempts)
    CHECK(events.near(attempt) == events.all(&attempt));
}

TEST_CASE("the long host lists of one file share an allowance") {
  std::string sacct = "JobID|State|ExitCode|Start|End|NodeList\n";
  for (int i = 0; i < 200; ++i)
    sacct += fmt::format("77|FAILED|1:0|{}|{}|n[1-{}]\n", time_in_hour(i, 0), time_in_hour(i, 50),
                         i == 0 ? 999'999 : 20'000);
  const Analysis analysis = analyse_texts({{"sacct.txt", sacct}});
  std::size_t hosts = 0;
  for (const incident::Attempt& attempt : analysis.incident.attempts) hosts += attempt.hosts.size();
  CHECK(hosts == 400'000);
  CHECK_CONTAINS(analysis.incident.files.front().problems.at(0), "names more than 100000 hosts");
}

}  // namespace gpuforensics::attribute
