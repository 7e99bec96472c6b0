#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/framework/command.hpp"
#include "cli/shared/capture.hpp"
#include "collect/config.hpp"

// The part of `collect` that asks a running cluster.
namespace gpuforensics::cli {

struct LiveFlags {
  std::string kubernetes;
  std::string selector;
  bool local = false;
  std::string pid;
  bool last = false;
  bool all_failed = false;
  bool all_users = false;
  bool trigger_dump = false;
  bool vendor = false;
  bool sudo = false;
  bool allocate = false;
  bool dry_run = false;
  bool print_env = false;
  std::string scheduler;
  std::string via;
  std::string loki;
  std::string prometheus;
  std::string config;
  std::string probes;
  std::string skip_probes;
  std::vector<std::string> paths;
  base::Duration deadline{};
  /// Each flag's change to the configuration. They are applied after the file is read, so that flags win.
  std::vector<std::function<void(collect::Config&)>> changes;

  void add_to(std::vector<Option>& options);
  /// With INPUT, --job and --nodes only select: the cluster is asked only if one of these flags says so.
  bool asks_cluster(const CaptureFlags& common) const;
  bool wants_nodes() const;
};

Exit run_live_collect(const CaptureFlags& common, const LiveFlags& live);

}  // namespace gpuforensics::cli
