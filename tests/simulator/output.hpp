#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "simulator/simulator.hpp"

namespace gpuforensics::simulator {

/// Files that grow by appending, in memory or in a folder.
class Output {
 public:
  /// With no folder, everything stays in memory.
  explicit Output(std::string folder = {}) : folder_(std::move(folder)) {}

  void append(const std::string& name, std::string_view text);
  /// Loses and cuts the scenario's share of the files, and returns those that are in memory.
  Files finish(const Scenario& scenario);

 private:
  void flush();

  std::string folder_;
  Files pending_;
  std::size_t pending_bytes_ = 0;
  std::set<std::string> written_;
};

}  // namespace gpuforensics::simulator
