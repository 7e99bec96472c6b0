#include "fleet/remediate/remediate.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/system/file.hpp"
#include "support/support.hpp"
#include "unit/fleet/verdicts.hpp"

namespace gpuforensics::fleet {
namespace {

class FakeScheduler : public Scheduler {
 public:
  FakeScheduler() {
    for (int i = 1; i <= 10; ++i) status[fmt::format("n{}", i)];
  }
  std::string cluster() override { return "alpha"; }
  ClusterNodes nodes() override { return status; }
  bool is_busy(const std::string&) override { return busy; }
  std::vector<std::string> other_jobs(const std::vector<std::string>& /*nodes*/,
                                      const Cancelled& /*cancelled*/) override {
    return {};
  }
  void drain(const std::string& node, const std::string& reason) override {
    if (refuses) throw base::Error("", "permission denied", "");
    status.at(node) = {true, true, reason};
  }
  void resume(const std::string& node) override { status.at(node) = {}; }
  void forget(const std::string&) override {}

  ClusterNodes status;
  bool busy = false;
  bool refuses = false;
};

/// A step fails while a file such as "no-certify" exists, and each one that runs adds its name to "calls".
struct Site {
  test::TempDir folder;
  FakeScheduler scheduler;
  RemediationPolicy policy =
      load_policy(folder.write("policy.yaml", base::replace_all(R"(
cluster: alpha
log: actions.jsonl
breaker: {max_nodes: 2, max_share: 50%}
commands:
  gpus: cat DIR/gpus
  collect: cd DIR; echo collect >>calls; test ! -e no-collect && touch {bundle}
  certify: cd DIR; echo certify >>calls; test ! -e no-certify
macros:
  node: {domain: [hardware, fabric]}
rules:
  - {id: spared, when: {host: n10}, action: ignore}
  - {id: again, when: {is: node, earlier_drains: {at_least: 1}}, repair: manual}
  - {id: reset, when: {is: node}, repair: 'cd DIR; echo repair-{host}-{gpu} >>calls; test ! -e no-repair'}
)",
                                                                "DIR", folder.path())));

  static attribute::Verdict fault_on(const std::string& host) {
    static const base::Time time = base::now() - std::chrono::minutes(10);
    return test::gpu_verdict("1", host, "GPU-1", time);
  }
  Remediation apply(std::vector<attribute::Verdict> verdicts = {}, RemediationRequest request = {}) {
    request.verdicts = std::move(verdicts);
    request.apply = true;
    return remediate(policy, scheduler, request);
  }
  /// Those since the last time.
  std::string calls() const {
    base::open_file(folder.path("calls"), O_CREAT | O_RDONLY);
    std::string text = base::replace_all(base::read_file(folder.path("calls")), "\n", " ");
    std::filesystem::remove(folder.path("calls"));
    return text;
  }
  void block(const std::string& step) const { folder.write("no-" + step, ""); }
  void allow(const std::string& step) const { std::filesystem::remove(folder.path("no-" + step)); }
  bool is_out(const std::string& host) const { return scheduler.status.at(host).out; }
};

TEST_CASE_FIXTURE(Site, "a plan changes and writes nothing") {
  const Remediation plan = remediate(policy, scheduler, {.verdicts = {fault_on("n1")}});
  std::string actions;
  for (const LoggedAction& step : plan.steps) actions += step.action + ":" + step.result + " ";
  CHECK(actions == "drain:planned collect:planned repair:planned certify:planned resume:planned ");
  CHECK_FALSE(is_out("n1"));
  CHECK(calls().empty());
  CHECK_FALSE(std::filesystem::exists(policy.log));
}

TEST_CASE_FIXTURE(Site, "evidence comes before the repair, and the node stays out until it passes") {
  block("collect");
  block("certify");
  CHECK(apply({fault_on("n1")}).has_errors());
  CHECK(calls() == "collect ");
  allow("collect");
  scheduler.busy = true;
  apply();
  CHECK(calls() == "collect ");
  scheduler.busy = false;
  CHECK_FALSE(apply({fault_on("n1")}).has_errors());
  CHECK(calls() == "repair-n1-3 certify ");
  CHECK(is_out("n1"));
  allow("certify");
  CHECK(apply().out.empty());
  CHECK(calls() == "certify ");
  CHECK_FALSE(is_out("n1"));

  CHECK_CONTAINS(apply({fault_on("n1")}).steps.at(0).detail, "stale");
  attribute::Verdict again = fault_on("n1");
  again.root_cause.time.nominal = base::now() + std::chrono::minutes(1);
  CHECK_CONTAINS(apply({again}).steps.back().detail, "to a person");
  apply({}, {.repaired = {"n1"}});
  CHECK_CONTAINS(apply({again}).steps.at(0).detail, "already dealt with");
  CHECK_FALSE(is_out("n1"));
}

TEST_CASE_FIXTURE(Site, "a repair that failed is not run again") {
  block("repair");
  apply({fault_on("n1")});
  apply();
  CHECK(calls() == "collect repair-n1-3 ");
  apply({}, {.repaired = {"n1"}});
  CHECK(calls() == "certify ");
  CHECK_CONTAINS(test::error_from([&] { apply({}, {.repaired = {"n2"}}); }), "n2 is not among");
}

TEST_CASE_FIXTURE(Site, "a verdict in doubt drains nothing") {
  using Verdict = attribute::Verdict;
  const std::vector<std::pair<std::string, std::function<void(Verdict&)>>> rows{
      {"ambiguous", [](Verdict& v) { v.domain = "ambiguous"; }},
      {"confidence is only low", [](Verdict& v) { v.confidence = attribute::Confidence::low; }},
      {"sanitized", [](Verdict& v) { v.sanitized = true; }},
      {"stale", [](Verdict& v) { *v.root_cause.time.nominal -= std::chrono::days(2); }},
      {"future", [](Verdict& v) { *v.root_cause.time.nominal += std::chrono::days(2); }},
      {"nothing dates", [](Verdict& v) { v.root_cause.time.nominal = v.workload.end = std::nullopt; }},
      {"another cluster: beta", [](Verdict& v) { v.workload.cluster = "beta"; }},
      {"runs kubernetes", [](Verdict& v) { v.workload.scheduler = "kubernetes"; }},
      {"no such node", [](Verdict& v) { v.root_cause.place.host = "ALL"; }},
      {"not a host name", [](Verdict& v) { v.root_cause.place.host = "n[1-9]"; }},
      {"names no node", [](Verdict& v) { v.root_cause.place.host.clear(); }},
      {"no rule", [](Verdict& v) { v.domain = "job"; }},
      {"says to leave it", [](Verdict& v) { v.root_cause.place.host = "n10"; }},
      {"replaced", [&](Verdict&) { folder.write("gpus", "00000000:5D:00.0, GPU-2, 165\n"); }}};
  for (const auto& row : rows) {
    Verdict verdict = fault_on("n1");
    row.second(verdict);
    const Remediation result = apply({verdict});
    REQUIRE(result.steps.size() == 1);
    CHECK_CONTAINS(result.steps[0].detail, row.first);
    CHECK(result.out.empty());
  }
  CHECK_FALSE(is_out("n1"));
}

TEST_CASE_FIXTURE(Site, "a GPU that is only missing from its slot was not replaced") {
  folder.write("gpus",
               "00000000:3B:00.0, GPU-2, 165\nUnable to determine the device handle for GPU 0000:5D:00.0\n");
  CHECK(apply({fault_on("n1.example.org")}, {.drain_only = true}).out == std::vector<std::string>{"n1"});
}

TEST_CASE_FIXTURE(Site, "a node that somebody else holds is never resumed") {
  scheduler.drain("n1", "bad fan");
  CHECK_CONTAINS(apply({fault_on("n1")}).steps.at(0).detail, "bad fan");
  apply({fault_on("n2"), fault_on("n3")}, {.drain_only = true});
  scheduler.drain("n2", "cabling work");
  scheduler.status["n3"].reason += " - keep out for the vendor";
  CHECK(apply().out.empty());
  CHECK(calls().empty());
  CHECK((is_out("n1") && is_out("n2") && is_out("n3")));
  CHECK(scheduler.status["n1"].reason == "bad fan");
}

TEST_CASE_FIXTURE(Site, "a drain that the scheduler refused is tried again") {
  scheduler.refuses = true;
  CHECK(apply({fault_on("n1")}).has_errors());
  CHECK(calls().empty());
  scheduler.refuses = false;
  CHECK(apply({fault_on("n1")}, {.drain_only = true}).out.size() == 1);
}

TEST_CASE_FIXTURE(Site, "a correlated failure trips the breaker, which holds until it is reset") {
  block("certify");
  CHECK_CONTAINS(apply({fault_on("n1"), fault_on("n2"), fault_on("n3")}).tripped, "the policy allows 2");
  CHECK(apply({fault_on("n1")}).out.empty());
  CHECK(apply({fault_on("n1")}, {.reset_breaker = true}).out.size() == 1);

  policy.max_share = 0.1;
  CHECK_CONTAINS(apply({fault_on("n2")}).tripped, "2 nodes out of 10");
  policy.max_share = 0.2;
  policy.count_others = true;
  scheduler.drain("n9", "bad fan");
  CHECK_CONTAINS(apply({fault_on("n2")}, {.reset_breaker = true}).tripped, "3 nodes");
  CHECK_FALSE(is_out("n2"));
}

TEST_CASE("a version 1 action log replays, and a newer one is refused") {
  const std::string path = test::source_path("tests/fixtures/fleet/actions-v1.jsonl");
  const RemediationState state = ActionLog(path).replay();
  REQUIRE(state.open.size() == 1);
  CHECK(state.open.at("gpu07").repair == NodeCase::Repair::done);
  CHECK(state.open.at("gpu07").fields.at("gpu") == "3");
  CHECK(state.returned.at("gpu02") == base::parse_time("2026-03-03T10:20:00Z"));
  CHECK_CONTAINS(state.tripped, "the policy allows 2");
  const test::TempDir folder;
  const ActionLog newer(
      folder.write("log", base::replace_all(base::read_file(path), "actions/1", "actions/2")));
  CHECK_CONTAINS(test::error_from([&] { newer.replay(); }), "Upgrade");
}

TEST_CASE("a mistake in a policy is reported with its line") {
  const test::TempDir folder;
  const std::vector<std::pair<std::string, std::string>> rows{
      {"rules: [{id: a, when: {domian: hardware}}]", "Did you mean 'domain'"},
      {"rules: [{id: a, when: {not: {domain: hardwar}}}]", "Did you mean 'hardware'"},
      {"rules: [{id: a, when: {}}]", "condition is empty"},
      {"rules: [{id: a, when: {domain: job}, repair: 'reset {hots}'}]", "no placeholder {hots}"},
      {"min_confidence: low", "cannot be 'low'"},
      {"breaker: {max_share: 10}", "not a share"},
      {"commands: {collect: 'true'}", "{bundle}"},
      {"version: 2", "Upgrade"}};
  for (const auto& row : rows) {
    const std::string error =
        test::error_from([&] { load_policy(folder.write("p.yaml", "\n" + row.first)); });
    CHECK_CONTAINS(error, "p.yaml:2");
    CHECK_CONTAINS(error, row.second);
  }
  CHECK(load_policy(test::source_path("examples/fleet/policy.yaml")).rules.size() > 1);
}

}  // namespace
}  // namespace gpuforensics::fleet
