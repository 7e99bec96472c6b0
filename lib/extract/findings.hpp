#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "extract/event.hpp"
#include "extract/job_facts.hpp"
#include "extract/log_summary.hpp"
#include "extract/node_facts.hpp"
#include "io/artifact.hpp"
#include "scan/line_map.hpp"

namespace gpuforensics::extract {

/// All that one artifact says.
struct Findings {
  bundle::Artifact artifact;
  /// What the file was taken for, such as job output or a script. That decided which events could be read
  /// from it.
  Classification text;
  /// The formats that were read in it, such as "job_log", "kernel_log" or "nvidia_smi". One file can be
  /// several.
  std::set<std::string> types;
  std::vector<Event> events;
  /// By the host that the text names. Most tools name none, and use "".
  std::map<std::string, NodeFacts> nodes;
  JobFacts job;
  LogSummary log;
  /// Empty unless the file was rewritten to be read. Every line number here is then of the rewritten text.
  scan::LineMap line_map;
  /// Why some of it could not be understood, as clauses. Each becomes a gap.
  std::vector<std::string> problems;
};

}  // namespace gpuforensics::extract
