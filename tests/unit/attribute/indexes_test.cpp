#include "attribute/analysis.hpp"
#include "attribute/graph/judged_event_index.hpp"
#include "attribute/rules/ruleset.hpp"
#include "extract/dispatch/extractor.hpp"
#include "extract/log/matcher.hpp"
#include "extract/surplus.hpp"
#include "incident/rank_table.hpp"
#include "support/support.hpp"

namespace gpuforensics::attribute {

TEST_CASE("the built-in rules start from the scanner that the build prepared") {
  CHECK(load_ruleset()->extractor->matcher().uses_prepared_scanner());
}

TEST_CASE("of too many samples, the earliest and the latest stay") {
  extract::Findings findings;
  std::vector<extract::GpuCount>& samples = findings.nodes["gpu07"].gpu_counts;
  for (int count = 1; count <= 8192; ++count) samples.push_back({.count = count});
  extract::drop_surplus_node_facts(findings);
  CHECK(findings.problems.empty());
  samples.push_back({.count = 8193});
  extract::drop_surplus_node_facts(findings);
  CHECK(findings.problems.size() == 1);
  CHECK(samples.size() == 4096);
  CHECK(samples.front().count == 1);
  CHECK(samples.back().count == 8193);
}

TEST_CASE("a rank table finds its ranks with and without holes before them") {
  using base::Rank;
  incident::RankTable<int> table({Rank{900}, Rank{1}, Rank{0}, Rank{4}, Rank{1}, Rank{3}});
  for (auto& [rank, value] : table) value = 10 * base::number(rank);
  CHECK(table.size() == 5);
  CHECK(table.rbegin()->first == Rank{900});
  for (const int rank : {0, 1, 3, 4, 900}) CHECK(table.at(Rank{rank}) == 10 * rank);
  for (const int rank : {-1, 2, 5, 899, 901}) CHECK_FALSE(table.contains(Rank{rank}));
  CHECK_THROWS(table.at(Rank{2}));
}

TEST_CASE("an index selects what testing each item would, as items change") {
  const extract::Kind xid{.id = "xid", .role = extract::Role::fault, .on_node = true};
  extract::Kind wait{.id = "wait", .role = extract::Role::symptom};
  wait.defaults.set("class", "wait");
  std::vector<incident::PlacedEvent> events(6);
  events[1].fields.set("code", "79");
  events[4].fields.set("class", "exit");
  events[5].count = 3;
  std::vector<JudgedEvent> items;
  items.reserve(events.size());
  for (const incident::PlacedEvent& event : events) {
    const extract::Kind& kind = items.size() % 2 == 1 ? xid : wait;
    items.push_back({.event = &event, .kind = &kind, .role = kind.role});
  }
  items[2].place.host = "gpu07";

  JudgedEventIndex index(items,
                         [](const JudgedEvent& item, std::string_view name) { return item.get(name); });
  const auto selected_by = [&](const char* condition) {
    std::string numbers;
    for (const JudgedEvent* item : index.select(Condition::parse(base::Yaml::parse(condition, "test"))))
      numbers += std::to_string(item - items.data());
    return numbers;
  };
  CHECK(selected_by("{kind: xid}") == "135");
  CHECK(selected_by("{on: job, not: {class: exit}}") == "02");
  CHECK(selected_by("{any: [{code: 79}, {host: gpu07}, {count: {at_least: 2}}]}") == "125");
  CHECK(selected_by("{role: fault, blames: {present: false}}") == "135");
  CHECK(selected_by("{any: []}") == "");

  items[2].role = extract::Role::fault;
  items[3].set("blames", "nobody");
  items[5].state = JudgedEvent::State::dismissed;
  for (const int changed : {2, 3}) index.note_change(items[changed]);
  CHECK(selected_by("{role: fault, blames: {present: false}}") == "12");
}

}  // namespace gpuforensics::attribute
