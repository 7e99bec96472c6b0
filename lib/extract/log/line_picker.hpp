#pragma once

#include <deque>
#include <memory>
#include <span>
#include <unordered_map>

#include "base/system/threads.hpp"
#include "extract/log/log_reader.hpp"
#include "extract/log/matcher.hpp"
#include "extract/log/repeat_finder.hpp"

namespace gpuforensics::extract {

/// Chooses the lines that a LogReader sees, so that most of a long log is never split. It passes on the lines
/// that match a pattern, the start and the end of the file, what leads up to trouble, what the reader asks
/// for, and a few lines of each block. Repeats are only counted.
class LinePicker {
 public:
  /// `file` must have its sections for a block before the block is added.
  LinePicker(const Matcher& matcher, const Classification& file, LogReader& reader)
      : matcher_(matcher), file_(file), reader_(reader), repeats_(matcher) {}

  /// Blocks come in file order. A short file is read whole.
  void add(const std::shared_ptr<ScannedBlock>& block, bool is_last);
  void finish(base::ThreadPool& pool);

  /// Most hits of the latest block had to be matched, so matching the next ones ahead of time will pay.
  bool matches_most_hits() const { return matches_most_hits_; }

 private:
  /// Lines that were passed over, kept in case trouble follows them.
  struct Span {
    std::shared_ptr<ScannedBlock> block;
    std::string_view text;
    std::uint64_t first_line = 0;
    std::uint64_t line_feeds = 0;
    std::span<HitLine> hits;
    /// Empty, or else the messages of each line that is no hit.
    std::span<const std::span<const scan::Line>> split_lines;

    /// Null unless its first line is a hit.
    HitLine* first_hit() const;
  };

  struct PreparedSpan {
    Span span;
    /// What its `split_lines` point into.
    std::vector<scan::Line> pieces;
    std::vector<std::span<const scan::Line>> lines;
  };

  void pick_from_ready_blocks();
  void pick_from(const std::shared_ptr<ScannedBlock>& block);
  bool must_read(ScannedBlock& block, HitLine& hit, std::uint64_t line);
  /// Hands a line to the reader, without what its section may not testify to.
  void read_messages(std::vector<Message>& messages, std::uint64_t line, const UnreadRepeats& unread);
  void read_hit(ScannedBlock& block, HitLine& hit, std::uint64_t line);
  void pass_over(Span span);
  /// If it is a repeat, it is only counted unless `even_if_repeat` is set.
  void read_first_line(Span& span, bool even_if_repeat);
  /// Reads a few lines if it is time for that, and counts the repeats among the rest.
  void drop(Span span);
  /// How many of the lines before it are to be read.
  std::uint64_t context_for(const HitLine& hit);
  std::uint64_t context_depth() const;
  /// Reads the last `depth` lines that were passed over, and drops the rest. It reads repeats from the line
  /// `repeats_from` on.
  void catch_up(std::uint64_t depth, std::uint64_t repeats_from = UINT64_MAX);
  void drop_all_but(std::uint64_t depth);
  std::uint64_t depth_reaching_progress() const;
  /// Does all that needs no earlier line, for a span that is then read to its end. Any thread may call it.
  void prepare(PreparedSpan& prepared) const;

  const Matcher& matcher_;
  const Classification& file_;
  LogReader& reader_;
  RepeatFinder repeats_;
  std::deque<Span> passed_;
  std::uint64_t passed_lines_ = 0;
  std::uint64_t passed_bytes_ = 0;
  std::uint64_t read_until_ = 64;
  std::uint64_t bytes_since_sample_ = 0;
  std::uint64_t hits_read_ = 0;
  /// Where the latest message of several lines began, if that line was a repeat and has not been read.
  std::uint64_t unread_opening_ = 0;
  /// Whether read or not, the first and the last line that such a message is known to have.
  std::uint64_t latest_opening_ = 0;
  std::uint64_t last_of_message_ = 0;
  /// What the reader asks for ends where a repeated message begins, or a flood of them would all be read.
  bool has_met_repeated_message_ = false;
  bool matches_most_hits_ = false;
  /// Lines that context may still cost. It keeps a log full of errors from being read line by line.
  std::int64_t allowance_ = 4000;
  std::unordered_map<const Pattern*, std::uint64_t> seen_;
};

}  // namespace gpuforensics::extract
