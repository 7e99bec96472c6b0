#include "collect/config.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/collections.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

void set_from(const base::Yaml& map, std::string_view key, std::string& target) {
  target = map.text_or(key, target);
}

void set_from(const base::Yaml& map, std::string_view key, base::Duration& target) {
  if (const base::Yaml* value = map.find(key)) target = base::positive_duration(*value);
}

void set_from(const base::Yaml& map, std::string_view key, std::vector<std::string>& target) {
  if (const base::Yaml* value = map.find(key)) target = value->texts();
}

void set_size(const base::Yaml& map, std::string_view key, std::uint64_t& target) {
  const base::Yaml* value = map.find(key);
  if (value == nullptr) return;
  target = base::parse_size(value->text()).value_or(0);
  if (target == 0) throw value->error(fmt::format("'{}' is not a size", value->text()), "Write it like 64M.");
}

void set_command(const base::Yaml& map, std::string_view key, std::vector<std::string>& target) {
  const base::Yaml* value = map.find(key);
  if (value == nullptr) return;
  target = value->texts();
  if (target.empty() || target[0].empty() || (value->is_scalar() && base::contains(target[0], " "))) {
    throw value->error(fmt::format("{} is not a list of a program and its arguments", key),
                       "Write it like [ssh, -l, admin]; no shell splits it.");
  }
}

void set_backend(const base::Yaml* map, Backend& backend) {
  if (map == nullptr) return;
  map->allow_keys(
      {"url", "tenant", "token_file", "token_variable", "ca_file", "host_label", "max_bytes", "queries"});
  set_from(*map, "url", backend.url);
  set_from(*map, "tenant", backend.tenant);
  set_from(*map, "token_file", backend.token_file);
  set_from(*map, "token_variable", backend.token_variable);
  set_from(*map, "ca_file", backend.ca_file);
  set_from(*map, "host_label", backend.host_label);
  set_size(*map, "max_bytes", backend.max_bytes);
  if (const base::Yaml* queries = map->find("queries")) {
    backend.queries.clear();
    for (const base::Yaml& query : queries->members()) backend.queries[query.key()] = query.texts();
  }
}

void set_transport(const base::Yaml& map, Config& config) {
  set_from(map, "via", config.via);
  if (!base::has(transports(), config.via)) {
    throw map.at("via").error(fmt::format("'{}' is not a way to reach nodes", config.via),
                              fmt::format("Use one of: {}.", base::join(transports(), ", ")));
  }
  set_command(map, "ssh", config.ssh);
  set_command(map, "srun", config.srun);
  set_command(map, "kubectl", config.kubectl);
  if (const base::Yaml* sudo = map.find("sudo")) config.sudo = sudo->boolean();
  if (const base::Yaml* fanout = map.find("fanout")) {
    if (fanout->integer() < 1 || fanout->integer() > 1024) {
      throw fanout->error("fanout is out of range", "Give a number from 1 to 1024.");
    }
    config.fanout = static_cast<std::uint64_t>(fanout->integer());
  }
  if (const base::Yaml* agent = map.find("node_agent")) {
    agent->allow_keys({"namespace", "selector"});
    config.agent_namespace = agent->at("namespace").text();
    config.agent_selector = agent->at("selector").text();
  }
}

/// A relative name in `probe_files` lies in `folder`, beside the file that names it.
void apply_config(const base::Yaml& map, const std::filesystem::path& folder, Config& config) {
  if (map.is_null()) return;
  base::require_version(map);
  map.allow_keys({"version",
                  "via",
                  "ssh",
                  "srun",
                  "kubectl",
                  "sudo",
                  "fanout",
                  "node_agent",
                  "connect_timeout",
                  "probe_timeout",
                  "host_timeout",
                  "sample_interval",
                  "max_file_bytes",
                  "max_host_bytes",
                  "paths",
                  "probe_files",
                  "skip_probes",
                  "scheduler",
                  "workload_command",
                  "loki",
                  "prometheus"});
  set_transport(map, config);
  set_from(map, "connect_timeout", config.connect_timeout);
  set_from(map, "probe_timeout", config.probe_timeout);
  set_from(map, "host_timeout", config.host_timeout);
  if (const base::Yaml* value = map.find("sample_interval"))
    config.sample_interval = base::positive_duration(*value);
  set_size(map, "max_file_bytes", config.max_file_bytes);
  set_size(map, "max_host_bytes", config.max_host_bytes);
  set_from(map, "paths", config.paths);
  set_from(map, "skip_probes", config.skip_probes);
  if (const base::Yaml* files = map.find("probe_files")) {
    for (const std::string& file : files->texts()) config.probe_files.push_back(folder / file);
  }
  set_from(map, "scheduler", config.scheduler);
  set_command(map, "workload_command", config.workload_command);
  set_backend(map.find("loki"), config.loki);
  set_backend(map.find("prometheus"), config.prometheus);
}

std::vector<std::string> usual_config_files() {
  std::vector<std::string> files{"/etc/gpuforensics/config.yaml"};
  std::string folder = variable("XDG_CONFIG_HOME");
  if (folder.empty() && !variable("HOME").empty()) folder = variable("HOME") + "/.config";
  if (!folder.empty()) files.push_back(folder + "/gpuforensics/config.yaml");
  std::erase_if(files, [](const std::string& file) { return ::access(file.c_str(), F_OK) != 0; });
  return files;
}

}  // namespace

void Backend::set_url(const std::string& other) {
  const auto server = [](const std::string& address) {
    return address.substr(0, address.find('/', address.find("//") + 2));
  };
  if (!url.empty() && server(url) != server(other)) token_file = token_variable = "";
  url = other;
}

std::vector<std::string> transports() { return {"auto", "ssh", "srun", "kubectl", "none"}; }

Config default_config() {
  Config config;
  apply_config(base::resource_yaml("matrices/collect/defaults.yaml"), {}, config);
  return config;
}

Config load_config(const std::string& path) {
  Config config = default_config();
  for (const std::string& file : path.empty() ? usual_config_files() : std::vector{path}) {
    apply_config(base::load_yaml(file), std::filesystem::path(file).parent_path(), config);
  }
  return config;
}

}  // namespace gpuforensics::collect
