#pragma once

#include <optional>

#include "attribute/detectors/detector.hpp"

namespace gpuforensics::attribute::detectors {

/// The event `progress.stood_still` for a job without steps whose samples show a hang. Otherwise
/// `progress.stalled`, if the job was still there long after its last step, by the measure of its
/// own steps and pauses, and no watchdog has fired.
std::optional<incident::PlacedEvent> find_hang(const DetectorInput& input);

}  // namespace gpuforensics::attribute::detectors
