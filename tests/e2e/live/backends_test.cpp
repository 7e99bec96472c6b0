#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "cluster.hpp"
#include "support/server.hpp"

namespace gpuforensics::test {
namespace {

constexpr std::int64_t loki_second = 1'000'000'000;
constexpr std::int64_t loki_start = 1'772'590'000 * loki_second;
constexpr const char* loki_window = "--nodes n1 --since 1772590000 --until 1772604400 ";

/// A stand-in that enforces what Loki documents: a tenant, a cap on entries, and no cursor.
class StandInLoki {
 public:
  struct Entry {
    std::int64_t time;
    std::string level;
    std::string line;
  };
  std::vector<Entry> entries;  // in order of time
  std::size_t cap = 10;
  std::atomic<int> failures_first = 0;
  std::atomic<int> requests = 0;

  explicit StandInLoki(httplib::Server& server) {
    server.Get("/loki/api/v1/query_range",
               [this](const httplib::Request& request, httplib::Response& response) {
                 ++requests;
                 std::tie(response.status, response.body) = answer(request);
               });
  }

 private:
  std::pair<int, std::string> answer(const httplib::Request& request) {
    if (failures_first-- > 0) return {503, "starting"};
    const std::string authorization = request.get_header_value("Authorization");
    if (authorization != "Bearer s3cr3t") return {401, "bad credentials: " + authorization};
    if (request.get_header_value("X-Scope-OrgID") != "lab") return {401, "no org id"};
    const auto number = [&](const char* name) {
      return base::parse_int(request.get_param_value(name)).value_or(0);
    };
    const auto limit = static_cast<std::size_t>(number("limit"));
    if (limit > cap) return {400, "max entries limit per query exceeded"};
    if (request.get_param_value("direction") != "forward") return {400, "backward is not modelled"};

    std::map<std::string, base::Json> streams;
    std::size_t count = 0;
    for (const Entry& entry : entries) {
      if (entry.time < number("start") || entry.time >= number("end") || ++count > limit) continue;
      streams[entry.level].push_back(base::Json::array({std::to_string(entry.time), entry.line}));
    }
    base::Json result = base::Json::array();
    for (const auto& [level, values] : streams) {
      result.push_back(
          {{"stream", {{"host", "n1.example.com"}, {"detected_level", level}}}, {"values", values}});
    }
    return {200, base::dump_json(
                     {{"status", "success"}, {"data", {{"resultType", "streams"}, {"result", result}}}})};
  }
};

void configure_loki(const StandInCluster& cluster, const std::string& more = "",
                    const std::string& token = "s3cr3t") {
  cluster.write("token", "\xEF\xBB\xBF" + token + "\r\n");
  cluster.write("config.yaml", "loki:\n  tenant: lab\n  token_file: token\n" + more);
}

TEST_CASE("Loki is paged through without losing or repeating a line") {
  const StandInCluster cluster;
  httplib::Server server;
  StandInLoki loki(server);
  std::string expected;
  for (std::int64_t i = 0; i < 90; ++i) {
    // Three lines share each time, and two of them are equal.
    loki.entries.push_back({loki_start + i / 3 * 400 * loki_second + 7, i / 3 % 2 == 0 ? "info" : "warn",
                            fmt::format("line {}{}", i / 3, i % 3 == 2 ? "b" : "a")});
    expected += loki.entries.back().line + "\n";
  }
  loki.cap = 8;
  loki.failures_first = 1;
  const Serving serving(server);
  configure_loki(cluster);
  const Collected bundle = cluster.collect(loki_window + ("--via none --loki http://" + serving.address()));

  REQUIRE(bundle.names_with("loki").size() == 1);
  CHECK(bundle.names_with("loki").front().starts_with("hosts/n1/loki/"));
  const std::string log = bundle.file(bundle.names_with("loki").front());
  CHECK(log.starts_with("2026-03-04T02:06:40.000000007Z line 0a\n"));
  std::string lines;
  for (const std::string_view line : base::lines(log))
    lines += std::string(line.substr(line.find(' ') + 1)) + "\n";
  CHECK(lines == expected);
  CHECK_LACKS(bundle.everything(), "s3cr3t");
}

TEST_CASE("what Loki could not give is a gap") {
  const StandInCluster cluster;
  httplib::Server server;
  StandInLoki loki(server);
  const auto reason = [&] {
    const Serving serving(server);
    const Collected bundle = cluster.collect(
        loki_window + ("--via ssh --probes clock --loki http://me:pw0rd@" + serving.address()));
    CHECK_LACKS(bundle.everything(), "pw0rd");
    CHECK_LACKS(bundle.everything(), "wr0ng");
    return bundle.field("workload/loki/nodes", "reason");
  };
  configure_loki(cluster);
  SUBCASE("an empty reply") { CHECK(reason() == "the query found nothing in the window"); }
  SUBCASE("a full page at one time") {
    loki.entries.assign(12, {loki_start, "info", "same"});
    CHECK_CONTAINS(reason(), "share one time, so some may be missing");
  }
  SUBCASE("the size cap") {
    loki.entries.push_back({loki_start, "info", std::string(2000, 'x')});
    configure_loki(cluster, "  max_bytes: 1K\n");
    CHECK_CONTAINS(reason(), "some of the window is missing");
  }
  SUBCASE("a wrong token, which the server repeats") {
    configure_loki(cluster, "", "wr0ng");
    CHECK(reason() == "the server answered 401: bad credentials: Bearer [credential]");
    CHECK(loki.requests == 1);
  }
  SUBCASE("a server that stays down") {
    loki.failures_first = 100;
    CHECK(reason() == "the server answered 503: starting");
    CHECK(loki.requests == 3);
  }
}

TEST_CASE("a backend's certificate is verified") {
  const StandInCluster cluster;
  make_certificate(cluster);
  httplib::SSLServer server(cluster.path("cert.pem").c_str(), cluster.path("key.pem").c_str());
  StandInLoki loki(server);
  loki.entries.push_back({loki_start, "info", "hello"});
  const Serving serving(server);
  const std::string arguments = loki_window + ("--via none --loki https://" + serving.address());

  configure_loki(cluster);
  const auto refused = cluster.run("collect -o bundle " + arguments);
  CHECK(refused.status == 2);
  CHECK_CONTAINS(refused.err, "certificate");
  CHECK(loki.requests == 0);

  configure_loki(cluster, "  ca_file: cert.pem\n");
  CHECK(cluster.collect(arguments).names_with("hosts/n1/loki/").size() == 1);
}

}  // namespace
}  // namespace gpuforensics::test
