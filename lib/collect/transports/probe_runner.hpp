#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/transports/node_access.hpp"
#include "collect/transports/shell.hpp"
#include "collect/transports/visit.hpp"

namespace gpuforensics::collect {

/// What a probe printed, and how it ended.
struct ProbeOutput {
  bundle::Record record;
  Scratch bytes;
  /// The parts of `bytes` that are to be stored.
  std::vector<Extent> extents;
  Clock::time_point taken;
};

/// Runs single probes on one node, within its limits. Whatever keeps one from running becomes a gap.
class ProbeRunner {
 public:
  /// `job_settings` is shell text that precedes each probe.
  ProbeRunner(Node& node, Shell& shell, const NodeAccess& access, std::string job_settings,
              const Context& context);

  bool can_run(const Probe& probe);
  /// Appends to `bytes`. Nothing if the probe found nothing to take.
  std::optional<ProbeOutput> run(const Probe& probe, Scratch bytes);
  void store(const ProbeOutput& output, const std::string& file);

  /// What the node may still send.
  std::uint64_t& budget() { return budget_; }

 private:
  /// The first of those that the probe can work with, or null.
  const Programs::value_type* program_for(const Probe& probe) const;
  bool is_missed_without_program(const Probe& probe) const;
  void judge_exit(const Probe& probe, int status, bool was_root, ProbeOutput& output);
  std::string root_remedy(const Probe& probe, bool was_root) const;

  Node& node_;
  Shell& shell_;
  const NodeAccess& access_;
  std::string job_settings_;
  const Context& context_;
  Programs programs_;
  std::uint64_t budget_;
};

}  // namespace gpuforensics::collect
