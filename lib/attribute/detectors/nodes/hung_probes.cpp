#include <map>
#include <set>
#include <string>

#include "attribute/detectors/nodes/node_input.hpp"

namespace gpuforensics::attribute::detectors {

/// A GPU's tool blocks in the driver when a GPU has stopped answering. If it was slow on most nodes, the time
/// limit was too short, and that says nothing about any of them.
void detect_hung_probes(const NodeDetectorInput& input) {
  std::map<std::string, const bundle::Record*> hung;
  std::set<std::string> probed;
  for (const bundle::Record& record : input.job.incident.input.records) {
    if (!base::contains_any(record.command, {"nvidia-smi", "amd-smi"})) continue;
    probed.insert(record.host);
    // A probe is also abandoned when its connection ends, and skipped after another has hung.
    const bool ran_out =
        record.status == bundle::Record::Status::timed_out && base::contains(record.reason, "hung");
    if (ran_out) hung.try_emplace(record.host, &record);
  }
  const bool is_general = hung.size() > 1 && hung.size() * 2 > probed.size();
  for (const auto& [host, record] : hung) {
    const std::string_view tool = base::starts_with_any(record->reason, {"amd-smi", "rocm-smi"})
                                      ? base::words(record->reason).front()
                                      : "nvidia-smi";
    const std::string waited = record->duration ? base::format_duration(*record->duration) : "";
    input.report(is_general ? "probe.slow" : "probe.gpu_hung", {host},
                 extract::Source{{record->name, 1, record->command + ": " + record->reason}},
                 {{"waited", waited}, {"tool", tool}});
  }
}

}  // namespace gpuforensics::attribute::detectors
