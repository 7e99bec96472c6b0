#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace gpuforensics::collect {

/// A Loki or Prometheus server. It is asked only if it has a URL.
struct Backend {
  std::string url;
  std::string tenant;
  std::string token_file;
  std::string token_variable;
  std::string ca_file;
  std::string host_label;
  std::uint64_t max_bytes = 0;
  std::map<std::string, std::vector<std::string>> queries;  // by name

  /// A token that was configured for one server is not sent to another.
  void set_url(const std::string& other);
};

/// How to collect at this site. matrices/collect/defaults.yaml holds the built-in values.
struct Config {
  std::string via;  // one of `transports()`
  std::vector<std::string> ssh;
  std::vector<std::string> srun;
  std::vector<std::string> kubectl;
  bool sudo = false;
  /// Lets srun ask for a new allocation. Only a flag sets it.
  bool allocate = false;

  std::uint64_t fanout = 1;
  base::Duration connect_timeout{};
  base::Duration probe_timeout{};
  base::Duration host_timeout{};
  /// In place of each probe's own wait between two samples.
  std::optional<base::Duration> sample_interval;
  std::uint64_t max_file_bytes = 0;
  std::uint64_t max_host_bytes = 0;

  std::vector<std::string> paths;
  std::vector<std::string> probe_files;
  std::vector<std::string> only_probes;
  std::vector<std::string> skip_probes;

  /// The only scheduler to ask, or empty for all that are present.
  std::string scheduler;
  /// Prints the workload whose id is appended to it, for a scheduler that is not built in.
  std::vector<std::string> workload_command;
  /// Pods that the site runs on every node, through which kubectl can probe.
  std::string agent_namespace;
  std::string agent_selector;

  Backend loki;
  Backend prometheus;
};

std::vector<std::string> transports();

Config default_config();

/// The defaults, changed by the file at `path`; or, if that is empty, by /etc/gpuforensics/config.yaml and
/// then the user's own file under XDG_CONFIG_HOME.
Config load_config(const std::string& path = {});

}  // namespace gpuforensics::collect
