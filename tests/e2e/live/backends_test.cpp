#include <fmt/core.h>

#include <algorithm>

#include "cluster.hpp"
#include "support/metrics.hpp"
#include "support/server.hpp"
#include "support/stand_in_loki.hpp"

namespace gpuforensics::test {
namespace {

constexpr std::int64_t loki_second = 1'000'000'000;
constexpr std::int64_t loki_start = 1'772'590'000 * loki_second;
constexpr const char* loki_window = "--nodes n1 --since 1772590000 --until 1772604400 ";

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
    loki.entries.push_back({loki_start + i / 3 * 400 * loki_second + 7,
                            fmt::format("line {}{}", i / 3, i % 3 == 2 ? "b" : "a")});
    loki.entries.back().labels["detected_level"] = i / 3 % 2 == 0 ? "info" : "warn";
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

TEST_CASE("structured metadata does not split a log, except by its writer") {
  const StandInCluster cluster;
  httplib::Server server;
  StandInLoki loki(server);
  for (std::int64_t i = 0; i < 30; ++i) {
    loki.entries.push_back({.time = loki_start + i,
                            .line = fmt::format("line {}", i),
                            .metadata = {{"request", std::to_string(i)},
                                         {"filename", i % 2 == 0 ? "/log/even.out" : "/log/odd.out"}}});
  }
  loki.entries.push_back(
      {.time = loki_start + 50, .line = "of a stranger", .metadata = {{"pod", "other-0"}}});
  const Serving serving(server);
  configure_loki(cluster);
  const Collected bundle = cluster.collect(loki_window + ("--via none --loki http://" + serving.address()));
  CHECK(bundle.names_with("loki").size() == 2);
  CHECK(base::lines(bundle.file(bundle.names_with("/odd.out").at(0))).size() == 15);
  CHECK_LACKS(bundle.everything(), "of a stranger");
}

TEST_CASE("a page that is too large for Loki's messages is asked for in smaller ones") {
  const StandInCluster cluster;
  httplib::Server server;
  StandInLoki loki(server);
  for (std::int64_t i = 0; i < 50; ++i) loki.entries.push_back({loki_start + i, std::string(1000, 'x')});
  loki.cap = 5000;
  loki.largest_message = 12'000;
  SUBCASE("gRPC's words") {}
  SUBCASE("the querier's words") {
    loki.too_large = {413, "response larger than the max message size (5242880 vs 4194304)"};
  }
  const Serving serving(server);
  configure_loki(cluster);
  const Collected bundle = cluster.collect(loki_window + ("--via none --loki http://" + serving.address()));
  REQUIRE(bundle.names_with("loki").size() == 1);
  CHECK(base::lines(bundle.file(bundle.names_with("loki").front())).size() == 50);
}

TEST_CASE("a partial reply from Thanos or VictoriaMetrics is stored, and is a gap") {
  const StandInCluster cluster;
  std::string mark;
  std::string reason;
  SUBCASE("Thanos") {
    mark = R"("warnings":["receive series from \"store-2\": connection refused"])";
    reason =
        R"(the server warned that its reply may be partial: receive series from "store-2": connection refused)";
  }
  SUBCASE("VictoriaMetrics") {
    mark = R"("isPartial":true)";
    reason = "the server marked its reply as partial";
  }
  httplib::Server server;
  server.Get("/api/v1/query", [&](const httplib::Request& /*request*/, httplib::Response& response) {
    const std::string whole = Metrics({.host = "n1", .samples = 5}).api_json();
    response.body = whole.substr(0, whole.rfind('}')) + "," + mark + "}";
  });
  server.Get("/api/v1/series", [](const httplib::Request& /*request*/, httplib::Response& response) {
    response.body = R"({"status":"success","data":[]})";
  });
  const Serving serving(server);
  const std::string source =
      "--nodes n1 --since 2026-03-04T00:00Z --until 2026-03-04T00:40Z --prometheus http://" +
      serving.address();
  const Collected bundle = cluster.collect("--via none " + source);
  CHECK(bundle.field("workload/prometheus/gpus", "reason") == reason);
  CHECK(bundle.has("workload/prometheus/gpus-1.json"));

  const std::string check = "gpuforensics telemetry --config config.yaml --fail-on detachment " + source;
  const auto partial = cluster.run(check);
  CHECK(partial.status == 1);
  CHECK(partial.out.starts_with("The metrics are incomplete."));
  CHECK(cluster.run(check + " --allow-partial").status == 0);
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
    loki.entries.assign(12, {loki_start, "same"});
    CHECK_CONTAINS(reason(), "share one time, so some may be missing");
  }
  SUBCASE("the size cap") {
    loki.entries.push_back({loki_start, std::string(2000, 'x')});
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
  loki.entries.push_back({loki_start, "hello"});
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
