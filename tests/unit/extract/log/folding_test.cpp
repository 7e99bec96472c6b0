#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {

TEST_CASE("fields keep their order, and an empty value removes one") {
  extract::Fields fields{{"code", "79"}, {"process", "python"}, {"link", "5"}};
  fields.set("code", "a value that is longer than the one before it");
  fields.set("process", "");
  fields.set("copy", fields.get("code"));
  fields.set("code", fields.get("link"));
  std::string listed;
  for (const auto& [name, value] : fields) listed += fmt::format("{}={};", name, value);
  CHECK(listed == "code=5;link=5;copy=a value that is longer than the one before it;");
  CHECK_FALSE(fields.has("process"));
  CHECK(fields.number("link") == 5);
}

TEST_CASE("events come in the order of their lines, also where one waited for further lines") {
  std::string log;
  for (int rank = 0; rank < 40; ++rank)
    log += rank % 3 == 0 ? fmt::format("[rank{}]: KeyError: 'lr'\n", rank) : timeout_line(rank);
  log += "[rank7]: OSError: [Errno 5] Input/output error\n[rank8]: KeyError: 'lr'\n";
  const auto events = analyse_texts({{"job", log}}).incident.events;
  REQUIRE(events.size() == 42);
  for (std::size_t i = 0; i < events.size(); ++i) CHECK(events[i].citation.line == i + 1);
}

TEST_CASE("a communicator's start and end are one fact, which tells how far it got") {
  const std::string done = init_line(0, 2);
  const auto stages = [](const std::string& log) {
    std::string found;
    const Analysis analysis = analyse_texts({{"job", log}});
    for (const incident::PlacedEvent& event : analysis.incident.events) found += event.fields.get("stage");
    return found;
  };
  const std::string start = base::replace_all(done, "COMPLETE", "START");
  CHECK(stages(start) == "START");
  CHECK(stages(start + done) == "COMPLETE");
}

}  // namespace gpuforensics::attribute
