#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "redact/rewrite/outcome.hpp"
#include "redact/rewrite/survey.hpp"

// Cuts a bundle down to what its verdict rests on.
namespace gpuforensics::redact {

/// What stays of one file.
struct Excerpt {
  bool is_dropped = false;
  std::vector<LineRange> cuts;  // in order, and apart
};
/// A file that is not named stays whole.
using ExcerptsByFile = std::map<std::string, Excerpt>;

class ExcerptPlanner {
 public:
  static constexpr int levels = 7;

  /// Reads the input once more, to find where each rank starts and ends.
  ExcerptPlanner(const RedactionRequest& request, const Survey& survey, base::ThreadPool& pool);

  /// Each level from 0 keeps less than the one before. The last keeps little but the cited lines.
  ExcerptsByFile plan(int level) const;

 private:
  struct Outline {
    std::uint64_t lines = 0;
    /// The first and last few line numbers of each rank or process that writes to the file.
    std::vector<std::vector<std::uint64_t>> starts;
    std::vector<std::vector<std::uint64_t>> ends;
    std::vector<std::uint64_t> cited;
    std::vector<std::uint64_t> eventful;
    bool is_of_suspect = false;
  };

  void note_evidence(const attribute::Analysis& analysis);

  const Survey& survey_;
  std::map<std::string, Outline> outlines_;
};

/// Passes text on without the lines that are cut, and with a line in their place that gives their numbers.
class Cutter {
 public:
  Cutter(const std::vector<LineRange>& cuts, ByteSink sink) : cuts_(cuts), sink_(std::move(sink)) {}

  void push(std::string_view text);

 private:
  const std::vector<LineRange>& cuts_;
  ByteSink sink_;
  std::size_t next_ = 0;
  std::uint64_t line_ = 1;
  bool is_marked_ = false;
};

}  // namespace gpuforensics::redact
