#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/log/matcher.hpp"

namespace gpuforensics::extract {

/// Recognises the lines of a log that only repeat another, so that they are counted and not matched again.
///
/// Lines that differ only in their digits match the same patterns, unless a pattern spells out a digit. So
/// the first such line tells which of the digits matter: those of its writer, of its time to the minute, and
/// of what the patterns capture. A line that agrees with another in those is a repeat. The first and the last
/// line of every series of repeats are read, and so is every line of a log of a few megabytes.
class RepeatFinder {
 public:
  explicit RepeatFinder(const Matcher& matcher) : matcher_(matcher) {}

  /// Blocks come in file order. The repeats in this one are read too, unless `spares_repeats` is set.
  void add(std::shared_ptr<ScannedBlock> block, bool spares_repeats);
  /// No block follows.
  void finish();
  /// The next block, once it is known which of its lines come again. Null until then.
  std::shared_ptr<ScannedBlock> take();

 private:
  /// What holds for all lines that differ only in their digits.
  struct LineTemplate {
    struct Span {
      std::uint32_t begin = 0;
      std::uint32_t size = 0;
    };
    std::vector<Span> telling_digits;
    /// How many of the lines after it can add to its event.
    std::uint64_t following_lines = 0;
    bool can_match = false;
    bool opens_message = false;
    bool is_frame_or_exception = false;
  };
  /// The latest line of a series.
  struct Latest {
    HitLine* hit = nullptr;  // null if it is to be read in any case
    std::uint64_t block_end = 0;
  };
  struct Waiting {
    std::shared_ptr<ScannedBlock> block;
    std::uint64_t end = 0;  // counted in bytes from the file's start
    bool has_repeats = false;
  };

  const LineTemplate& template_of(ScannedBlock& block, HitLine& hit);
  /// True if `hit` can go unread, should it come again.
  bool join_series(std::uint64_t key, HitLine& hit, bool spares_repeats);
  void forget_distant_lines();

  const Matcher& matcher_;
  base::HashMap<std::uint64_t, LineTemplate> templates_;
  base::HashMap<std::uint64_t, Latest> latest_;
  std::size_t size_after_forgetting_ = 0;
  std::deque<Waiting> waiting_;
  std::uint64_t bytes_ = 0;
  bool is_finished_ = false;
};

}  // namespace gpuforensics::extract
