#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "bundle/read/input.hpp"

namespace gpuforensics::attribute {
struct Ruleset;
}

namespace gpuforensics::redact {

struct RedactionRequest {
  bundle::Input input;
  bundle::Overrides overrides;
  std::shared_ptr<const attribute::Ruleset> ruleset;

  std::string output;    // empty for a dated name that says SANITIZED
  std::string map_path;  // read if it is there; empty for beside the bundle
  std::string signing_key;
  bool force = false;
  bool dry_run = false;
  /// The most that the bundle may take as it is stored, or 0.
  std::uint64_t max_size = 0;
  /// Distinct values to replace, which is what memory grows with.
  std::uint64_t max_values = 1'000'000;

  /// Told which pass is reading, such as "Learning", and how far it is. Called from any thread.
  std::function<void(std::string_view pass, const bundle::ReadProgress&)> on_progress;

  /// `input`, reporting its progress as `pass`.
  bundle::Input input_for(std::string_view pass) const {
    bundle::Input reading = input;
    if (on_progress)
      reading.on_progress = [this, pass](const bundle::ReadProgress& read) { on_progress(pass, read); };
    return reading;
  }
};

}  // namespace gpuforensics::redact
