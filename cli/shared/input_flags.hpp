#pragma once

#include <string>
#include <vector>

#include "base/system/threads.hpp"
#include "bundle/read/input.hpp"
#include "cli/framework/command.hpp"

namespace gpuforensics::cli {

/// The flags of every command that reads INPUT. Each `add_` function points options at these members.
struct InputFlags {
  std::vector<std::string> paths;
  base::Limits limits;
  std::uint64_t threads = base::default_thread_count();
  bundle::Overrides typed;
  std::vector<std::string> clock_offsets;
  std::vector<std::string> rules;

  /// INPUT..., and all of the below.
  void add_all(std::vector<Option>& options, bool input_required = true);
  /// --job, --attempt, --since, --until, --nodes, --tz, --clock-offset and --rules.
  void add_incident(std::vector<Option>& options);
  /// Only --tz, --clock-offset and --rules, which hold for any number of jobs.
  void add_interpretation(std::vector<Option>& options);
  /// --threads and the limits.
  void add_limits(std::vector<Option>& options);

  /// The flags of `add_interpretation` that were given, for a command that reads the same input again.
  std::vector<std::string> interpretation_words() const;

  bundle::Input input() const;
  /// Checks each value. A relative time such as "2h" becomes absolute, so that a bundle can keep it.
  bundle::Overrides overrides() const;
};

}  // namespace gpuforensics::cli
