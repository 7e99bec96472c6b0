#include "redact/allow/line_judge.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "extract/log/line_shape.hpp"
#include "extract/log/matcher.hpp"
#include "redact/allow/number_masks.hpp"
#include "scan/controls.hpp"
#include "scan/digitless.hpp"

namespace gpuforensics::redact {
namespace {

/// Python quotes up to this many lines of one statement below a frame.
constexpr int most_source_lines = 8;
/// Other ranks' lines may come between a frame and its source line, but hardly more than this.
constexpr std::uint64_t traceback_reach = 256;
/// As much as the analysis infers a file's prefixes from.
constexpr std::size_t prefix_sample_bytes = 64 * base::kib;
/// Longer lines hardly ever come again.
constexpr std::size_t longest_remembered_line = 16 * base::kib;

}  // namespace

LineJudge::LineJudge(const LineRules& rules, const Tags& tags, const FilePlan& plan, std::string_view text,
                     const JudgedLines& earlier, JudgedLines& learned)
    : rules_(rules),
      tags_(tags),
      plan_(plan),
      earlier_(earlier),
      learned_(learned),
      peeler_(rules.matcher().catalogue().formats()) {
  // A withheld line must keep even a prefix that no rule file describes: it may hold the time and the writer.
  const auto is_output = [](const auto& section) { return section.second == Treatment::job_output; };
  if (!plan.separator && std::ranges::any_of(plan.treatments, is_output))
    prefix_sample_ = text.substr(0, text.substr(0, prefix_sample_bytes).rfind('\n') + 1);
}

const EditsByShape::Edits* LineJudge::recall(EditsByShape JudgedLines::*table,
                                             const std::string& shape) const {
  const std::size_t hash = base::Hash()(shape);
  const EditsByShape::Edits* known = (earlier_.*table).find(shape, hash);
  return known != nullptr ? known : (learned_.*table).find(shape, hash);
}

const PlacedEdits& LineJudge::edits_of(std::string_view line, std::uint64_t number,
                                       const MessageContext& context, PlacedEdits& unshared) {
  number_ = number;
  if (number > last_frame_ + traceback_reach) source_lines_left_.clear();
  if (context.use || rules_.is_named_to_withhold(line))
    return unshared = judge_line(line, context, Reuse::never);
  if (!source_lines_left_.empty() || line.size() > longest_remembered_line)
    return unshared = judge_line(line, context, Reuse::always);

  digits_key_.resize(line.size());
  scan::copy_with_zeros(line, digits_key_.data());
  digits_key_ += static_cast<char>(context.treatment);
  if (const auto* known = recall(&JudgedLines::by_digits, digits_key_)) return **known;

  mask_numbers(line, numbers_key_);
  numbers_key_ += static_cast<char>(context.treatment);
  EditsByShape::Edits edits;
  if (const auto* known = recall(&JudgedLines::by_numbers, numbers_key_)) {
    edits = *known;
  } else {
    unshared = judge_line(line, context, Reuse::of_several);
    // A frame must be read each time, since it decides about the line below it.
    if (!source_lines_left_.empty()) return unshared;
    edits = std::make_shared<const PlacedEdits>(std::move(unshared));
    learned_.by_numbers.add(numbers_key_, edits);
  }
  learned_.by_digits.add(digits_key_, edits);
  return *edits;
}

void LineJudge::split_into_messages(std::string_view line) {
  if (!prefix_sample_.empty())
    peeler_.learn(scan::without_controls(std::exchange(prefix_sample_, {})), rules_.matcher().rule_finder());
  peeler_.split_messages(line, messages_);
  const bool is_whole = messages_.size() == 1 && messages_.front().text.size() == line.size() &&
                        messages_.front().carrier.empty();
  if (is_whole || !base::contains(line, "\"") || base::contains(base::trim(line), "\r")) return;
  // What looks like another message's start inside a record is a part of that record.
  if (const scan::Line whole = scan::unwrap(line); is_record(whole.message)) messages_.assign(1, whole);
}

PlacedEdits LineJudge::judge_line(std::string_view line, MessageContext context, Reuse reuse) {
  split_into_messages(line);
  const bool reuses = reuse == Reuse::always || (reuse == Reuse::of_several && messages_.size() > 1);
  PlacedEdits edits;
  for (const scan::Line& message : messages_) {
    context.is_source = context.treatment == Treatment::job_output && follow_traceback(message);
    for (PlacedEdit edit : reuses ? recall_or_judge(message, context) : judge_message(message, context)) {
      edit.begin += static_cast<std::size_t>(message.text.data() - line.data());
      edits.push_back(std::move(edit));
    }
  }
  return edits;
}

const PlacedEdits& LineJudge::recall_or_judge(const scan::Line& message, const MessageContext& context) {
  mask_numbers(message.text, message_key_);
  // A message takes some of this from the first one in its line, so its own text does not show it.
  message_key_ += {'\n',
                   static_cast<char>(context.treatment),
                   static_cast<char>(context.is_source),
                   static_cast<char>(message.level),
                   static_cast<char>(message.from_kernel),
                   static_cast<char>(message.stamp.kind)};
  message_key_ += std::to_string(message.message.size());
  if (const auto* known = recall(&JudgedLines::messages, message_key_)) return **known;
  const auto edits = std::make_shared<const PlacedEdits>(judge_message(message, context));
  learned_.messages.add(message_key_, edits);
  return *edits;
}

/// The offsets count from the start of the message's prefix.
PlacedEdits LineJudge::judge_message(const scan::Line& message, MessageContext context) const {
  context.is_progress = context.treatment == Treatment::job_output && shows_progress(message.message);
  std::vector<LineEdit> edits;
  rules_.judge(message, context, edits);
  PlacedEdits placed;
  placed.reserve(edits.size());
  for (LineEdit edit : edits) {
    const std::string_view text = std::exchange(edit.text, {});
    placed.push_back({static_cast<std::size_t>(text.data() - message.text.data()), text.size(), edit,
                      edit.action == LineEdit::Action::withhold ? tags_.marker_for(text) : ""});
  }
  return placed;
}

/// Whether `line` is the source below a frame of its own writer's.
bool LineJudge::follow_traceback(const scan::Line& line) {
  const bool is_frame = is_python_frame(line.message);
  if (source_lines_left_.empty() && !is_frame) return false;
  const Writer writer{line.rank, line.local_rank, line.task, line.pid, line.source};
  if (is_frame) {
    source_lines_left_[writer] = most_source_lines;
    last_frame_ = number_;
    return false;
  }
  const auto open = source_lines_left_.find(writer);
  if (open == source_lines_left_.end() || line.message.starts_with("{\"")) return false;
  const std::string_view code = line.message.substr(line.message.starts_with("    |") ? 5 : 0);
  if (code.starts_with("   ") && open->second-- > 0) return true;
  source_lines_left_.erase(open);
  return false;
}

/// The analysis reports only a few of a job's progress series. The others are known by a named counter,
/// such as a step or an epoch, beside a measurement.
bool LineJudge::shows_progress(std::string_view message) const {
  if (std::ranges::none_of(message, base::is_digit)) return false;
  const extract::LineShape shape = extract::shape_of(message);
  if (shape.counters().empty()) return false;
  return plan_.progress_shapes.contains(shape.hash) || (shape.has_measurement && shape.has_named_counter());
}

}  // namespace gpuforensics::redact
