#include "base/system/resources.hpp"
#include "collect/backends/backends.hpp"
#include "collect/command_text.hpp"
#include "collect/config.hpp"
#include "collect/probes/probes.hpp"
#include "collect/this_machine.hpp"
#include "collect/transports/transport.hpp"
#include "collect/transports/visit.hpp"
#include "collect/window.hpp"
#include "support/support.hpp"

namespace gpuforensics::collect {
namespace {

TEST_CASE("the example configuration and its probes load") {
  const Config config = load_config(test::source_path("examples/hooks/config.yaml"));
  CHECK(config.ssh == std::vector<std::string>{"ssh", "-l", "ops"});
  CHECK(config.host_timeout == std::chrono::seconds(120));
  CHECK(config.prometheus.queries.contains("gpus"));
  const ProbeCatalogue catalogue = load_catalogue(config);
  CHECK(catalogue.probes.back().id == "bmc_sensors");
  CHECK(catalogue.allows_variable("SITE_RACK"));
  CHECK_FALSE(catalogue.allows_variable("SITE_TOKEN"));
  CHECK_FALSE(catalogue.allows_variable("AWS_REGION"));
}

TEST_CASE("a mistake in the configuration is named with its line") {
  const test::TempDir folder;
  const std::pair<const char*, const char*> cases[] = {
      {"\nfan_out: 3", "config.yaml:2"},
      {"via: telnet", "auto, ssh, srun"},
      {"ssh: ssh -l admin", "no shell splits it"},
      {"probe_timeout: soon", "is not a duration"},
      {"fanout: 0", "1 to 1024"},
      {"loki: {token: abc}", "token"},
      {"version: 2", "newer gpuforensics"},
  };
  for (const auto& entry : cases) {
    CHECK_CONTAINS(test::error_from([&] { load_config(folder.write("config.yaml", entry.first)); }),
                   entry.second);
  }
  CHECK(load_config(folder.write("config.yaml", "\xEF\xBB\xBF# saved on Windows\r\nfanout: 7\r\n")).fanout ==
        7);
}

TEST_CASE("a configured token is sent only to the configured server") {
  Backend backend{.url = "https://a.example/loki", .token_file = "token"};
  backend.set_url("https://a.example/other");
  CHECK(backend.token_file == "token");
  backend.set_url("https://a.example.org/loki");
  CHECK(backend.token_file.empty());
}

TEST_CASE("every probe is valid shell") {
  const ProbeCatalogue catalogue = load_catalogue(default_config());
  for (const Probe& probe : catalogue.probes) {
    const auto result = base::run({.argv = {"sh", "-n"}, .input = probe_preamble({}, catalogue) + probe.run});
    CHECK_MESSAGE(result.ok(), probe.id, result.err);
  }
}

TEST_CASE("srun enters a running job, and allocates only when told to") {
  Workload job{.slurm_id = "12", .running_on = {"held"}};
  Config config = default_config();
  const auto routes = [&](const std::string& host) {
    std::string text;
    for (const Route& route : routes_to({host, job, config}))
      text += std::string(route.transport->name()) + ": " + command_line(route.argv) + "\n";
    return text;
  };
  CHECK_CONTAINS(routes("held"), "--jobid=12 --overlap");
  CHECK_CONTAINS(routes("held"), "\nssh: ");
  CHECK_LACKS(routes("released"), "srun");
  CHECK(routes(this_host()) == "local: sh -s\n");
  config.allocate = true;
  CHECK_CONTAINS(routes("released"), "--immediate=");
  config.via = "ssh";
  CHECK_LACKS(routes("held"), "srun");
}

TEST_CASE("names stay text in a query") {
  const Backend backend{
      .host_label = "node",
      .queries = {{"a", {R"({{host_label}=~"{hosts}",job="{job}"})"}}, {"b", {R"({pod=~"{pods}"})"}}}};
  Workload workload{.id = R"(x"} or {pods}\)", .hosts = {"10.0.0.1", "a|b"}};
  const auto queries = expand_queries(backend, workload);
  REQUIRE(queries.size() == 1);
  CHECK(queries.at("a").at(0) == R"({node=~"(10\\.0\\.0\\.1|a\\|b)([.:].*)?",job="x\"} or {pods}\\"})");
  workload.hosts.assign(100, "n");
  CHECK(expand_queries(backend, workload).at("a").size() == 4);
}

TEST_CASE("a long window is read end first, then start") {
  std::vector<std::int64_t> ends;
  for (const Window& slice : slices_by_worth({from_epoch(1800), from_epoch(18000)}))
    ends.push_back(epoch_seconds(slice.until) / 3600);
  CHECK(ends == std::vector<std::int64_t>{5, 2, 1, 4, 3});
}

}  // namespace
}  // namespace gpuforensics::collect
