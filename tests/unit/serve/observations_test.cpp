#include "serve/observations.hpp"

#include "support/support.hpp"

namespace gpuforensics::serve {

TEST_CASE("observations of one source become one file") {
  const auto observed = parse_observations(
      R"([{"host": "gpu07", "text": "a"}, {"rank": 3, "name": "out", "text": "b\n"}, {"host": "gpu07", "text": "c"}])",
      {});
  REQUIRE(observed.size() == 2);
  CHECK(observed[0].artifact.name == "hosts/gpu07/log");
  CHECK(observed[0].artifact.host == "gpu07");
  CHECK(observed[0].text == "a\nc\n");
  CHECK(observed[1].artifact.name == "rank3/out");
  CHECK(observed[1].text == "b\n");
}

TEST_CASE("a malformed list is refused with its mistake") {
  const std::pair<const char*, const char*> cases[] = {
      {"{", "not JSON"},
      {"[]", "no observations"},
      {"[1]", "observation 1 is not an object"},
      {R"([{"text": 1}])", "no 'text'"},
      {R"([{"text": "", "rank": -1}])", "'rank'"},
      {R"([{"text": ""}, {"path": "a.log"}])", "observation 2 cannot have 'path'"},
      {R"({"observations": [{"text": ""}], "rules": []})", "cannot have 'rules'"}};
  for (const auto& each : cases)
    CHECK_CONTAINS(test::error_from([&] { parse_observations(each.first, {}); }), each.second);
}

}  // namespace gpuforensics::serve
