#include "base/json.hpp"
#include "base/yaml.hpp"
#include "support/support.hpp"

namespace gpuforensics::base {
namespace {

std::string yaml_refusal_of(const std::string& text) {
  try {
    Yaml::parse(text, "a.yaml");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("JSON reads as the library's own builder reads it") {
  for (const char* text :
       {"null", "-1", "18446744073709551615", "\"\\u00e9\"", "[]", "{}", "[[],{},[1,[2.5]],true]",
        R"({"b":1,"a":{"b":[{"c":null}],"":{}},"c":"x"})", R"({"a":1,"b":2,"a":{"a":3,"a":4}})"}) {
    CHECK(parse_json(text, "a.json").dump() == Json::parse(text).dump());
  }
  for (const char* text : {"", "[1,", R"({"a"})", "1 2", "1e999"}) {
    CHECK_FALSE(try_parse_json(text));
    CHECK_THROWS_AS(parse_json(text, "a.json"), Error);
  }
}

TEST_CASE("a YAML alias is a copy under its own key and line") {
  const Yaml yaml = Yaml::parse("a: &x {b: [1, &y two]}\nc: *x\nd: [*y, ~]\n---\ne: 1\n", "a.yaml");
  CHECK(yaml.members().size() == 3);
  CHECK(yaml.at("c").place() == "a.yaml:2");
  CHECK(yaml.at("c").at("b").texts() == std::vector<std::string>{"1", "two"});
  CHECK(yaml.at("d").items().at(0).text() == "two");
  CHECK(yaml.at("d").items().at(1).is_null());
  CHECK(Yaml::parse("# nothing\n", "a.yaml").is_null());
}

TEST_CASE("YAML aliases can neither loop, nor explode, nor pass the nesting limit") {
  CHECK_CONTAINS(yaml_refusal_of("a: &x [*x]"), "inside the value that it names");
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 200; ++i) {
    const std::string key = "a" + std::to_string(i) + ": &a" + std::to_string(i);
    const std::string alias = "*a" + std::to_string(i - 1);
    wide.append(key).append(" [").append(alias).append(", ").append(alias).append("]\n");
    deep.append(key).append(" [").append(alias).append("]\n");
  }
  CHECK_CONTAINS(yaml_refusal_of(wide), "aliases expand to too much data");
  CHECK_CONTAINS(yaml_refusal_of(deep), "nested more than 128");
}

}  // namespace gpuforensics::base
