#pragma once

#include <string_view>

#include "attribute/detectors/detector.hpp"
#include "extract/vocabulary.hpp"

namespace gpuforensics::attribute::detectors {

/// How the scheduler's record says the attempt ended, and a last step that was the job's final one.
void detect_endings(const DetectorInput& input, Events& found);
/// Steps that now take longer than they did.
void detect_slowdown(const DetectorInput& input, Events& found);
/// A job that hangs, the ranks that the others wait for, and collectives that do not match. See waits/.
void detect_waits(const DetectorInput& input, Events& found);
/// A communicator that never formed, and who is missing from it.
void detect_unfinished_init(const DetectorInput& input, Events& found);
/// The host at one end of every failed connection.
void detect_common_peer(const DetectorInput& input, Events& found);

inline std::string_view class_of(const incident::PlacedEvent& event) {
  return event.meaning != nullptr ? event.meaning->defaults.get("class") : std::string_view();
}

inline extract::Mechanism mechanism_of(const incident::PlacedEvent& event) {
  return event.meaning != nullptr ? extract::declared_mechanism(*event.meaning) : extract::Mechanism::none;
}

/// The job said that it had finished, made its last step, or is recorded as completed.
bool shows_completion(const DetectorInput& input);

/// An event of `kind` at the job's last step, which must exist.
incident::PlacedEvent at_last_step(const incident::Attempt& attempt, std::string kind);

/// An event of `kind` that rests on `basis`, with its line and time but no place or fields.
incident::PlacedEvent derived_from(const incident::PlacedEvent& basis, std::string kind);

}  // namespace gpuforensics::attribute::detectors
