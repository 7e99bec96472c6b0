#include "base/web/prometheus_text.hpp"

#include <map>

#include "base/web/percent.hpp"
#include "support/support.hpp"

namespace gpuforensics::base {
namespace {

TEST_CASE("a label's value may hold quotes, commas and braces") {
  const auto line =
      parse_metric_line(R"(temp{note="say \"gpu=\"7\"}\\", gpu="1",} 64 1772582400 # {id="a"} 1)");
  REQUIRE(line);
  std::map<std::string_view, std::string_view> labels;
  for_each_label(line.value_or(MetricLine{}),
                 [&](std::string_view name, std::string_view value) { labels[name] = value; });
  CHECK(labels.size() == 2);
  CHECK(labels["gpu"] == "1");
  CHECK(labels["note"] == label_escaped(R"(say "gpu="7"}\)"));
  CHECK_FALSE(parse_metric_line(R"(temp{gpu="1} 64)"));
}

TEST_CASE("percent-encoding leaves only the unreserved characters") {
  CHECK(percent_encoded("a-b.c_d~ /+&é") == "a-b.c_d~%20%2F%2B%26%C3%A9");
  CHECK(percent_encoded("a/b c", "/") == "a/b%20c");
}

}  // namespace
}  // namespace gpuforensics::base
