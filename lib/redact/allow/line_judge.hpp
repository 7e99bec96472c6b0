#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "redact/allow/judged_lines.hpp"
#include "redact/allow/tags.hpp"
#include "scan/peeler.hpp"

namespace gpuforensics::redact {

/// Works out the edits for each line of one stretch of a file, in order. It cuts a line into messages,
/// follows tracebacks from line to line, and asks the LineRules only about what it has not met in other
/// numbers.
class LineJudge {
 public:
  /// All must outlive it. `text` is the stretch. `earlier` is what the file showed before it, and `learned`
  /// gains what is new.
  LineJudge(const LineRules& rules, const Tags& tags, const FilePlan& plan, std::string_view text,
            const JudgedLines& earlier, JudgedLines& learned);

  /// For a line without colour codes, which is line `number` of the file or a string in that line. The result
  /// is valid for as long as this object, or else as `unshared`, which then holds it.
  const PlacedEdits& edits_of(std::string_view line, std::uint64_t number, const MessageContext& context,
                              PlacedEdits& unshared);

 private:
  using Writer = std::tuple<std::optional<base::Rank>, std::optional<base::LocalRank>,
                            std::optional<base::Task>, std::optional<std::int64_t>, std::string>;
  /// Whether the edits for a message may be taken from one that differs in its numbers.
  enum class Reuse : std::uint8_t { never, of_several, always };

  const EditsByShape::Edits* recall(EditsByShape JudgedLines::*table, const std::string& shape) const;
  void split_into_messages(std::string_view line);
  PlacedEdits judge_line(std::string_view line, MessageContext context, Reuse reuse);
  const PlacedEdits& recall_or_judge(const scan::Line& message, const MessageContext& context);
  PlacedEdits judge_message(const scan::Line& message, MessageContext context) const;
  bool follow_traceback(const scan::Line& line);
  bool shows_progress(std::string_view message) const;

  const LineRules& rules_;
  const Tags& tags_;
  const FilePlan& plan_;
  const JudgedLines& earlier_;
  JudgedLines& learned_;
  scan::Peeler peeler_;
  /// Where prefixes are inferred from, until a line needs them.
  std::string_view prefix_sample_;
  std::vector<scan::Line> messages_;
  std::string digits_key_;
  std::string numbers_key_;
  std::string message_key_;
  /// For each writer that has just printed a traceback's frame, how many lines of source may follow.
  std::map<Writer, int> source_lines_left_;
  std::uint64_t number_ = 0;
  std::uint64_t last_frame_ = 0;
};

}  // namespace gpuforensics::redact
