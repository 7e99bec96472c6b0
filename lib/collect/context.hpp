#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/system/subprocess.hpp"
#include "collect/config.hpp"
#include "collect/evidence.hpp"
#include "collect/probes/probes.hpp"

namespace gpuforensics::collect {

/// What every collector works with.
struct Context {
  const Config& config;
  const ProbeCatalogue& catalogue;
  Evidence& evidence;
  /// Each is optional, and is called from any thread.
  std::function<bool()> cancelled = {};
  std::function<void(const std::string&)> on_progress = {};
  /// Told each scheduler command before it runs.
  std::function<void(const std::string&)> on_command = {};

  /// One that stores into `other`, and does not tell of its commands.
  Context storing_into(Evidence& other) const { return {config, catalogue, other, cancelled, on_progress}; }

  bool stopped() const { return cancelled && cancelled(); }
  void progress(const std::string& text) const;
  /// Sleeps, unless the collection is stopped meanwhile.
  void pause(base::Duration length) const;

  /// Runs a scheduler's client here, within the probe timeout.
  base::ProcessResult run(base::Process process) const;
  /// Runs it, and stores what it printed under `record`. A failure is stored as a gap with `remedy`.
  base::ProcessResult capture(const base::Process& process, bundle::Record record,
                              const std::string& remedy = {}) const;
};

/// `record` with the command, its status and duration, and the reason if it failed.
bundle::Record describe_run(bundle::Record record, const std::vector<std::string>& argv,
                            const base::ProcessResult& result);

/// The reason recorded for whatever a signal or the deadline cut off.
constexpr const char* stopped_reason = "the collection was stopped first";

}  // namespace gpuforensics::collect
