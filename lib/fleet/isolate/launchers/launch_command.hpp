#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::fleet {

/// A job's launch command while its own choice of nodes is being replaced. Each word stays as it was written.
class LaunchCommand {
 public:
  /// `processes` is the first value of `processes_per_node`.
  LaunchCommand(const std::string& command, std::int64_t processes);

  /// The position of the first word that names one of these programs, with or without its folder.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> programs) const;
  /// Puts `added` in the place of those flags of the program at `position` that match the regular expression
  /// `removed`, with their values.
  void replace_flags(std::size_t position, std::string_view removed, const std::string& added);
  void prepend(std::string text);
  std::string text() const;

  /// How many processes the outermost launcher must start on a node. 0 if that is unknown.
  std::int64_t processes_per_node;
  /// It starts only its own node's ranks, so something else must run it on every node.
  bool runs_on_each_node = false;

 private:
  std::vector<std::string> words_;
};

}  // namespace gpuforensics::fleet
