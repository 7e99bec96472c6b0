#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "attribute/graph/judged_event.hpp"

namespace gpuforensics::attribute {

/// Whether an event can have reached one attempt: the fields that relate it to the job in time and place.
class JobRelevance {
 public:
  /// `attempt` is null if there is only node evidence.
  JobRelevance(const incident::Incident& incident, const incident::Attempt* attempt,
               const std::vector<JudgedEvent>& items);

  const incident::Incident& incident() const { return incident_; }

  /// Empty for a name that is not one of these fields.
  std::optional<std::string> field(const JudgedEvent& item, std::string_view name) const;

 private:
  std::string phase(const JudgedEvent& item) const;
  std::string host_in_job(const JudgedEvent& item) const;
  std::string device_in_job(const JudgedEvent& item) const;
  /// How long before the job's first trouble, or else its end.
  std::optional<std::int64_t> lead_seconds(const incident::Moment& last) const;
  bool is_whole_hours_apart(const JudgedEvent& item) const;
  bool is_outlived(const JudgedEvent& item) const;

  const incident::Incident& incident_;
  const incident::Attempt* attempt_;
  incident::Moment first_trouble_;
  /// The last sign that the job was working.
  incident::Moment last_step_;
  std::string state_;
  bool knows_every_host_ = false;
  std::set<std::string> host_families_;
  /// Those of --nodes, sorted, where there is no attempt.
  std::vector<std::string> asked_hosts_;
  /// For each host on which every rank's GPU is known.
  std::map<std::string, std::set<base::PciAddress>> gpus_;
};

}  // namespace gpuforensics::attribute
