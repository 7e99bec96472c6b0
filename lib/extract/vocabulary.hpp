#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "extract/kind.hpp"

// The closed vocabularies of the causal model. gpuforensics-rules(5) says what each word means.
namespace gpuforensics::extract {

/// How good a root cause a fault makes. Each value is the number that a rule file may give in place of the
/// name.
enum class Level : char {
  none = 0,
  slow = 35,
  vague = 40,
  inferred = 45,
  weak = 48,
  error = 50,
  suspect = 55,
  specific = 60,
  scheduler = 65,
  node = 75,
  failing = 82,
  broken = 90,
  lost = 95,
};

/// How an event takes part in a failure. The propagation table says which mechanism explains which. From
/// `absence` on, they are in the order of how much they tell about a failure whose cause was not seen.
enum class Mechanism : char {
  none,
  device_fault,
  device_aftermath,
  driver_report,
  link_fault,
  node_loss,
  node_fault,
  slowdown,
  lag,
  scheduler_act,
  cancel,
  signal,
  memory_kill,
  kill,
  crash,
  device_error,
  job_error,
  exception,
  last_words,
  passed_on,
  transfer_error,
  absence,
  wait,
  stall,
  lost_peer,
  consequence,
  abort,
  shutdown,
  exit,
  teardown,
};

/// How much of an event's place a verdict may blame.
enum class Blame : char { place, host, host_port, nobody };

std::string_view name_of(Mechanism mechanism);

/// A level's name, or the level nearest to a number.
std::optional<Level> level_named(std::string_view text);
/// `none` for any other word.
Mechanism mechanism_named(std::string_view name);
/// `place` for any other word.
Blame blame_named(std::string_view name);

/// The words that a field of a closed vocabulary can hold. Empty for any other field.
std::span<const std::string_view> choices_of(std::string_view field);

/// The mechanism that a kind declares. One that declares none gets its default when it is judged.
inline Mechanism declared_mechanism(const Kind& kind) {
  return mechanism_named(kind.defaults.get("mechanism"));
}

}  // namespace gpuforensics::extract
