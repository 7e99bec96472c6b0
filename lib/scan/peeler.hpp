#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scan/line.hpp"
#include "scan/prefixes/inferred_prefix.hpp"

namespace gpuforensics::scan {

/// Takes the prefixes off one file's lines: the known ones, and those that were inferred from the file. Any
/// number of threads may use it at once.
class Peeler {
 public:
  /// `formats` must outlive it.
  explicit Peeler(const LogFormats& formats) : formats_(&formats) {}

  /// Adds the prefixes that recur in `text`, whole lines of the file without colour codes. False if none is
  /// new.
  bool learn(std::string_view text, const RuleFinder& find_rule = {});
  /// The same for the end of a block as it was read.
  bool learn_from_end(std::string_view block, const RuleFinder& find_rule);

  /// As the functions of these names in scan/line.hpp.
  Line unwrap(std::string_view text) const;
  void split_messages(std::string_view line, std::vector<Line>& messages) const;
  /// The same, but a progress bar can redraw a million times on one line. Of such a line this gives only the
  /// first and last messages, and those near any of `points`, which lie within it in ascending order.
  void split_messages_near(std::string_view line, std::span<const char* const> points,
                           std::vector<Line>& messages, FormMemory* memory = nullptr) const;

  /// As `unwrap`, and adds the known prefixes that it met to `used`.
  Line trace(std::string_view text, std::vector<const KnownPrefix*>& used) const;

  /// The same lines as their program printed them. A host or task that a carrier named stays, as "gpu07: ".
  std::string without_carriers(std::string_view text) const;

  const std::vector<InferredPrefix>& inferred() const { return inferred_; }

 private:
  /// An inferred prefix stands only at the very start of a line.
  enum class Position { line_start, later };

  Line unwrap(std::string_view text, Position position, std::vector<const KnownPrefix*>* used = nullptr,
              FormMemory* memory = nullptr) const;
  /// `piece` holds no carriage return.
  void add_messages(std::string_view piece, std::vector<Line>& messages, FormMemory* memory) const;
  std::size_t start_of_next_message(const Line& line) const;
  bool carrier_names_another_host(const std::vector<std::string_view>& lines) const;

  const LogFormats* formats_;
  std::vector<InferredPrefix> inferred_;
  bool ignores_carriers_host_ = false;
};

}  // namespace gpuforensics::scan
