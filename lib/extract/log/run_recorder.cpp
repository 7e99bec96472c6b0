#include "extract/log/run_recorder.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t most_held = 64;
/// More familiar lines than this after the last step are as likely the end of one run among several.
constexpr std::uint64_t most_lines_between_steps = 12;
constexpr std::uint64_t rows_of_results = 3;
constexpr std::size_t longest_progress_quote = 300;

void keep_latest(std::vector<std::uint64_t>& lines, std::uint64_t line, std::size_t most) {
  if (lines.size() == most) lines.erase(lines.begin());
  lines.push_back(line);
}

/// Whether a line shows that its writer went on with something. An error's details, a rule of dashes, a stack
/// and what libraries print while any process ends do not.
bool shows_life(std::string_view message, const LineShape& shape) {
  if (!shape.has_words || base::starts_with_any(message, {"  ", "\t", "wandb:"})) return false;
  if (base::contains(message, "Warning: ")) return !base::contains_any(message, {"leaked", "destroy"});
  return shape.topic <= LineShape::Topic::preparation;
}

}  // namespace

void make_printable(Activity& activity) {
  for (Citation& line : activity.odd_lines) line.text = base::printable(line.text);
}

void RunRecorder::note_progress(const scan::Line& source, std::uint64_t line, Activity& writer) {
  for (Activity* activity : {&summary_.activity, &writer}) {
    keep_latest(activity->progress, line, Activity::progress_kept);
    keep_latest(activity->lines, line, Activity::lines_kept);
    activity->progress_stamp = source.stamp;
    activity->odd_lines.clear();
    if (source.stamp) activity->line_stamp = source.stamp;
  }
  summary_.last_progress.line = line;
  summary_.last_progress.text.assign(source.text.substr(0, longest_progress_quote));
  strange_lines_ = 0;
  lines_since_progress_ = 0;
  held_.clear();
  has_closed_ = false;
  prepares_more_ = false;
}

void RunRecorder::note_other(const scan::Line& source, const LineShape& shape, std::uint64_t line,
                             Activity& writer) {
  const bool is_aside = !shape.has_words || shape.topic == LineShape::Topic::idling ||
                        base::contains_any(source.message, {"Warning: ", "warnings.warn("});
  const bool is_strange = !is_aside && !progress_.is_familiar(shape);
  if (is_strange) ++strange_lines_;
  summary_.has_results |=
      (measured_lines_ = shape.has_measurement ? measured_lines_ + 1 : 0) >= rows_of_results;
  if (!shows_life(source.message, shape)) return;
  ++lines_since_progress_;
  prepares_more_ |= shape.topic == LineShape::Topic::preparation;
  for (Activity* activity : {&summary_.activity, &writer}) {
    keep_latest(activity->lines, line, Activity::lines_kept);
    if (source.stamp) activity->line_stamp = source.stamp;
    if (is_strange && !summary_.activity.progress.empty() &&
        activity->odd_lines.size() < Activity::odd_lines_kept)
      activity->odd_lines.push_back({{}, line, base::shorten(source.text, longest_progress_quote)});
  }
  std::erase_if(held_, [](Held& held) { return held.lines_left-- == 0; });
}

void RunRecorder::hold(const Pattern& pattern, Event event, const LineShape& shape) {
  // What the job printed between its steps, or as a warning, says nothing of its end.
  const bool is_between_steps =
      progress_.is_familiar(shape) && progress_.counts_openly() && progress_.has_work_left();
  if (is_between_steps || shape.topic == LineShape::Topic::idling) return;
  has_closed_ |= pattern.kind.role == Role::fact;
  if (held_.size() == most_held) held_.erase(held_.begin());
  held_.push_back({&pattern, std::move(event), pattern.within_lines});
}

RunSummary RunRecorder::finish() {
  make_printable(summary_.activity);
  summary_.has_finished =
      progress_.has_finished() && !prepares_more_ && lines_since_progress_ < Activity::lines_kept;
  summary_.is_going = progress_.has_work_left() && strange_lines_ == 0 &&
                      lines_since_progress_ <= most_lines_between_steps && !has_closed_;
  return std::move(summary_);
}

}  // namespace gpuforensics::extract
