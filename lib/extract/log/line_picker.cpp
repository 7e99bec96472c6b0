#include "extract/log/line_picker.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/log/testimony.hpp"
#include "scan/byte_counts.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t read_whole_below = 32 * base::kib;
constexpr std::uint64_t sample_every = 128 * base::kib;
constexpr int sample_lines = 4;
constexpr std::uint64_t least_kept = 256 * base::kib;
constexpr std::uint64_t most_kept = 128 * base::mib;

/// The last `count` lines of `text`.
std::string_view last_lines(std::string_view text, std::uint64_t count) {
  std::size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = start == 1 ? 0 : text.rfind('\n', start - 2) + 1;
  return text.substr(start);
}

}  // namespace

void LinePicker::add(const std::shared_ptr<ScannedBlock>& block, std::uint64_t first_line, bool is_last) {
  const std::string_view text = block->block.text();
  if (first_line == 1 && is_last && text.size() < read_whole_below) read_until_ = UINT64_MAX;
  allowance_ =
      std::min<std::int64_t>(allowance_ + static_cast<std::int64_t>(block->line_feeds / 100), 100'000);
  std::size_t offset = 0;
  std::uint64_t index = 0;
  for (ScannedBlock::HitLine& hit : block->hits) {
    pass_over({block, text.substr(offset, hit.begin - offset), first_line + index, hit.index - index});
    if (!passed_.empty()) catch_up(deserves_context(hit) ? depth_reaching_progress() : 0);
    read_hit(hit.messages, first_line + hit.index);
    offset = std::min(hit.end + 1, text.size());
    index = std::min(hit.index + 1, block->line_feeds);
  }
  base::release(block->hits);
  pass_over({block, text.substr(offset), first_line + index, block->line_feeds - index});
}

void LinePicker::finish() { catch_up(depth_reaching_progress()); }

void LinePicker::read_hit(std::vector<Message>& messages, std::uint64_t line) {
  keep_testimony(admitted_type(file_, line), messages);
  reader_.read(messages, line);
}

void LinePicker::pass_over(Span span) {
  const auto is_wanted = [this](std::uint64_t line) { return line <= read_until_ || reader_.needs(line); };
  if (is_wanted(span.first_line)) catch_up(0);
  while (!span.text.empty() && is_wanted(span.first_line)) read_first_line(span);
  if (span.text.empty()) return;
  passed_lines_ += span.line_feeds;
  passed_bytes_ += span.text.size();
  passed_.push_back(std::move(span));
  while (passed_.size() > 1) {
    const std::uint64_t lines = passed_lines_ - passed_.front().line_feeds;
    const std::uint64_t bytes = passed_bytes_ - passed_.front().text.size();
    const bool is_enough = (lines >= context_depth() && bytes >= least_kept) || bytes >= most_kept ||
                           bytes >= least_kept + context_depth() * 4 * base::kib;
    if (!is_enough) break;
    sample(std::move(passed_.front()));
    passed_.pop_front();
    passed_lines_ = lines;
    passed_bytes_ = bytes;
  }
}

void LinePicker::read_first_line(Span& span) {
  const std::size_t end = span.text.find('\n');
  if (const TextType type = admitted_type(file_, span.first_line); may_show_job(type)) {
    reader_.read(span.text.substr(0, end), span.first_line);
  } else if (may_show_events(type)) {
    std::vector<Message> messages = unmatched_messages(span.text.substr(0, end), reader_.peeler());
    read_hit(messages, span.first_line);
  }
  if (end == std::string_view::npos) {
    span.text = {};
    return;
  }
  span.text.remove_prefix(end + 1);
  ++span.first_line;
  --span.line_feeds;
}

void LinePicker::sample(Span span) {
  bytes_since_sample_ += span.text.size();
  if (bytes_since_sample_ < sample_every) return;
  bytes_since_sample_ = 0;
  for (int i = 0; i < sample_lines && span.line_feeds > 0; ++i) read_first_line(span);
}

bool LinePicker::deserves_context(const ScannedBlock::HitLine& hit) {
  bool deserves = false;
  for (const Message& message : hit.messages) {
    deserves |= allowance_ > 0 && base::contains(message.line.message, traceback_header);
    for (const PatternMatch& match : message.matches) {
      const Pattern& pattern = *match.pattern;
      const bool matters = pattern.kind.role >= Role::symptom || pattern.mark != Pattern::Mark::none;
      deserves |= matters && (seen_[&pattern]++ < 2 || allowance_ > 0);
    }
  }
  return deserves;
}

/// Enough lines to hear the last few from every writer.
std::uint64_t LinePicker::context_depth() const { return 24 + 8 * reader_.writers(); }

/// Collective traces can put thousands of lines between two steps.
std::uint64_t LinePicker::depth_reaching_progress() const {
  std::uint64_t depth = context_depth();
  for (int tries = 0; tries < 2 && depth < passed_lines_; ++tries, depth *= 8) {
    std::uint64_t wanted = depth;
    for (auto span = passed_.rbegin(); span != passed_.rend() && wanted > 0; ++span) {
      if (matcher_.may_hold_routine(last_lines(span->text, wanted))) return depth;
      wanted -= std::min(wanted, span->line_feeds);
    }
  }
  return depth < passed_lines_ ? context_depth() : depth;
}

void LinePicker::catch_up(std::uint64_t depth) {
  for (; !passed_.empty(); passed_.pop_front()) {
    Span& span = passed_.front();
    passed_lines_ -= span.line_feeds;
    const std::uint64_t wanted = depth - std::min(depth, passed_lines_);
    if (wanted < span.line_feeds || wanted == 0) {
      const std::string_view tail = last_lines(span.text, wanted);
      const std::uint64_t skipped = span.line_feeds - scan::count_line_feeds(tail);
      sample({span.block, span.text.substr(0, span.text.size() - tail.size()), span.first_line, skipped});
      span = {span.block, tail, span.first_line + skipped, span.line_feeds - skipped};
    }
    allowance_ -= static_cast<std::int64_t>(span.line_feeds);
    while (!span.text.empty()) read_first_line(span);
  }
  passed_bytes_ = 0;
}

}  // namespace gpuforensics::extract
