#pragma once

#include <map>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "incident/nodes/node_view.hpp"

namespace gpuforensics::assess {

/// The evidence about the verdict's attempt, by node.
struct NodeEvidence {
  const attribute::Analysis& analysis;
  const incident::Incident& incident;
  const incident::Attempt* attempt = nullptr;
  /// The nodes that evidence is wanted from: the job's or, where nothing lists those, all that the evidence
  /// is about. A node that nothing names has its key in Incident::nodes.
  std::vector<std::string> hosts;
  /// The facts of those nodes, and those whose node is unknown.
  std::vector<incident::NodeView> nodes;
  std::map<std::string, std::vector<const incident::File*>> files_by_host;

  bool wants(const std::string& host) const;
  const incident::NodeView* node(const std::string& host) const;
  /// The host's files of any of `types`. Where there is one node, every file that names none is its own.
  std::vector<const incident::File*> files_of(const std::string& host,
                                              const std::vector<std::string>& types) const;
  /// Any file of any of `types`.
  std::vector<const incident::File*> files_of(const std::vector<std::string>& types) const;
  const incident::File* file(const std::string& name) const;
  /// The probes ran there, so what they did not find is not there.
  bool is_probed(const std::string& host) const { return file("hosts/" + host + "/versions.txt") != nullptr; }
};

NodeEvidence node_evidence(const attribute::Analysis& analysis);

/// Whether the setting was read in the session that collected the evidence. The job may have had another
/// value.
bool is_logins(const extract::Setting& setting);
/// A node's settings, without those of the login that the job's own evidence shows too.
std::vector<const extract::Setting*> settings_of(const incident::NodeView& node);

/// "gpu[01-03]", or "gpu01 and an unnamed node".
std::string hosts_text(const std::vector<std::string>& hosts);
/// The name that reports show: empty for a node that nothing names, or its folder where several are unnamed.
std::string shown_host(const std::string& key);

}  // namespace gpuforensics::assess
