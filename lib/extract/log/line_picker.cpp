#include "extract/log/line_picker.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/system/pipeline.hpp"
#include "base/text.hpp"
#include "extract/log/testimony.hpp"
#include "scan/byte_counts.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t read_whole_below = 32 * base::kib;
constexpr std::uint64_t sample_every = 128 * base::kib;
constexpr int sample_lines = 4;
/// How far back a traceback can have begun, where several writers print theirs at once.
constexpr std::uint64_t longest_message_lines = 400;
/// How many lines an exception's text, or other writers' lines, can put between two parts of a message.
constexpr std::uint64_t longest_gap_in_message = 8;
/// How many lines a launcher's announcement of a traceback can stand before its header.
constexpr std::uint64_t lines_of_introduction = 3;
/// A line with a pattern's words may match nothing and still name a writer or a time. Most logs have fewer.
constexpr std::uint64_t hits_read_anyway = 1500;
constexpr std::uint64_t longest_context_of_a_start = 2000;
constexpr std::uint64_t least_kept = 256 * base::kib;
constexpr std::uint64_t most_kept = 128 * base::mib;

/// The last `count` lines of `text`.
std::string_view last_lines(std::string_view text, std::uint64_t count) {
  std::size_t start = text.size();
  for (; count > 0 && start > 0; --count) start = scan::start_of_line(text, start - 1);
  return text.substr(start);
}

void count_if_repeat(HitLine& hit, std::uint64_t line) {
  if (hit.next_repeat != nullptr)
    hit.next_repeat->unread = {hit.unread.count + 1, hit.unread.count > 0 ? hit.unread.first_line : line};
}

}  // namespace

HitLine* LinePicker::Span::first_hit() const {
  const bool is_hit = !hits.empty() && block->text_of(hits.front()).data() == text.data();
  return is_hit ? &hits.front() : nullptr;
}

void LinePicker::add(const std::shared_ptr<ScannedBlock>& block, bool is_last) {
  if (block->first_line == 1 && is_last && block->block.text().size() < read_whole_below)
    read_until_ = UINT64_MAX;
  repeats_.add(block, reader_.has_read_much());
  pick_from_ready_blocks();
}

void LinePicker::finish(base::ThreadPool& pool) {
  repeats_.finish();
  pick_from_ready_blocks();
  drop_all_but(depth_reaching_progress());
  // With thousands of writers these lines are many, and the other threads have no block left to scan.
  base::run_pipeline(pool, 2 * std::size_t{pool.threads()}, [this]() -> std::optional<base::PipelineItem> {
    if (passed_.empty()) return std::nullopt;
    const auto prepared = std::make_shared<PreparedSpan>(PreparedSpan{std::move(passed_.front())});
    passed_.pop_front();
    const auto read = [this, prepared] {
      while (!prepared->span.text.empty()) read_first_line(prepared->span, false);
    };
    return base::PipelineItem{[this, prepared] { prepare(*prepared); }, read};
  });
}

void LinePicker::prepare(PreparedSpan& prepared) const {
  scan::FormMemory forms;
  std::vector<scan::Line> pieces;
  std::vector<std::size_t> counts;
  prepared.pieces.reserve(prepared.span.line_feeds + 1);
  for (Span rest = prepared.span; !rest.text.empty();) {
    const std::string_view line = rest.text.substr(0, rest.text.find('\n'));
    if (HitLine* hit = rest.first_hit()) {
      if (hit->next_repeat == nullptr) matcher_.match(*rest.block, *hit);
      rest.hits = rest.hits.subspan(1);
    } else {
      reader_.peeler().split_messages_near(line, {}, pieces, &forms);
      prepared.pieces.insert(prepared.pieces.end(), pieces.begin(), pieces.end());
      counts.push_back(pieces.size());
    }
    rest.text.remove_prefix(std::min(line.size() + 1, rest.text.size()));
  }
  std::span<const scan::Line> left = prepared.pieces;
  for (const std::size_t count : counts) {
    prepared.lines.push_back(left.first(count));
    left = left.subspan(count);
  }
  prepared.span.split_lines = prepared.lines;
}

void LinePicker::pick_from_ready_blocks() {
  while (const std::shared_ptr<ScannedBlock> block = repeats_.take()) pick_from(block);
}

void LinePicker::pick_from(const std::shared_ptr<ScannedBlock>& block) {
  const std::string_view text = block->block.text();
  const std::uint64_t first_line = block->first_line;
  allowance_ =
      std::min<std::int64_t>(allowance_ + static_cast<std::int64_t>(block->line_feeds / 100), 100'000);
  std::size_t offset = 0;
  std::uint64_t index = 0;
  std::size_t matched = 0;
  HitLine* first_passed = block->hits.data();
  for (HitLine& hit : block->hits) {
    const std::uint64_t line = first_line + hit.index;
    matched += hit.can_match && hit.next_repeat == nullptr ? 1 : 0;
    if (!must_read(*block, hit, line)) continue;
    matcher_.match(*block, hit);
    pass_over({block,
               text.substr(offset, hit.begin - offset),
               first_line + index,
               hit.index - index,
               {first_passed, &hit}});
    const std::uint64_t opening = std::exchange(unread_opening_, 0);
    if (!passed_.empty()) {
      const std::uint64_t depth = context_for(hit);
      opening > 0 ? catch_up(std::max(depth, line - opening), opening) : catch_up(depth);
    }
    has_met_repeated_message_ = false;
    read_hit(*block, hit, line);
    offset = std::min<std::size_t>(hit.end + 1, text.size());
    index = std::min<std::uint64_t>(hit.index + 1, block->line_feeds);
    first_passed = &hit + 1;
  }
  matches_most_hits_ = 2 * matched > block->hits.size();
  pass_over({block,
             text.substr(offset),
             first_line + index,
             block->line_feeds - index,
             {first_passed, block->hits.data() + block->hits.size()}});
}

bool LinePicker::must_read(ScannedBlock& block, HitLine& hit, std::uint64_t line) {
  if (line > unread_opening_ + longest_message_lines || line > last_of_message_ + longest_gap_in_message)
    unread_opening_ = 0;
  if (hit.opens_message) latest_opening_ = line;
  if (hit.is_near_frame || hit.opens_message) last_of_message_ = line;
  if (hit.next_repeat != nullptr) {
    // A traceback belongs to the line that introduces it.
    if (hit.opens_message && (unread_opening_ == 0 || line > unread_opening_ + lines_of_introduction))
      unread_opening_ = line;
    return false;
  }
  // A line that is new can end a traceback whose first lines are not.
  if (hit.is_traceback_header ||
      (hit.is_near_frame && line <= latest_opening_ + longest_message_lines && latest_opening_ > 0))
    return true;
  if (hit.has_patterns_literal && ++hits_read_ <= hits_read_anyway) return true;
  if (!hit.can_match) return false;
  matcher_.match(block, hit);
  return std::any_of(hit.messages.begin(), hit.messages.end(),
                     [](const Message& message) { return !message.matches.empty(); });
}

void LinePicker::read_messages(std::vector<Message>& messages, std::uint64_t line,
                               const UnreadRepeats& unread) {
  keep_testimony(admitted_type(file_, line), messages);
  reader_.read(messages, line, unread);
}

void LinePicker::read_hit(ScannedBlock& block, HitLine& hit, std::uint64_t line) {
  matcher_.match(block, hit);
  read_messages(hit.messages, line, hit.unread);
  base::release(hit.messages);
}

void LinePicker::pass_over(Span span) {
  const auto wants_first_line = [this, &span] {
    const HitLine* hit = span.first_hit();
    has_met_repeated_message_ |= hit != nullptr && hit->next_repeat != nullptr && hit->opens_message;
    return !has_met_repeated_message_ && (span.first_line <= read_until_ || reader_.needs(span.first_line));
  };
  if (wants_first_line()) catch_up(0);
  while (!span.text.empty() && wants_first_line()) read_first_line(span, true);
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
    drop(std::move(passed_.front()));
    passed_.pop_front();
    passed_lines_ = lines;
    passed_bytes_ = bytes;
  }
}

void LinePicker::read_first_line(Span& span, bool even_if_repeat) {
  const std::size_t end = span.text.find('\n');
  if (HitLine* hit = span.first_hit()) {
    span.hits = span.hits.subspan(1);
    hit->next_repeat == nullptr || even_if_repeat ? read_hit(*span.block, *hit, span.first_line)
                                                  : count_if_repeat(*hit, span.first_line);
  } else {
    const std::string_view text = span.text.substr(0, end);
    const bool is_split = !span.split_lines.empty();
    if (const TextType type = admitted_type(file_, span.first_line); may_show_job(type)) {
      is_split ? reader_.read(span.split_lines.front(), span.first_line)
               : reader_.read(text, span.first_line);
    } else if (may_show_events(type)) {
      std::vector<Message> messages = unmatched_messages(text, reader_.peeler());
      read_messages(messages, span.first_line, {});
    }
    if (is_split) span.split_lines = span.split_lines.subspan(1);
  }
  if (end == std::string_view::npos) {
    span.text = {};
    return;
  }
  span.text.remove_prefix(end + 1);
  ++span.first_line;
  --span.line_feeds;
}

void LinePicker::drop(Span span) {
  bytes_since_sample_ += span.text.size();
  if (bytes_since_sample_ >= sample_every) {
    bytes_since_sample_ = 0;
    for (int i = 0; i < sample_lines && span.line_feeds > 0; ++i) read_first_line(span, false);
  }
  for (HitLine& hit : span.hits) count_if_repeat(hit, span.block->first_line + hit.index);
}

std::uint64_t LinePicker::context_for(const HitLine& hit) {
  bool tells_of_trouble = false;
  bool tells_of_start = false;
  for (const Message& message : hit.messages) {
    tells_of_trouble |= allowance_ > 0 && base::contains(message.line.message, traceback_header);
    for (const PatternMatch& match : message.matches) {
      const Pattern& pattern = *match.pattern;
      if (pattern.kind.role < Role::symptom && pattern.mark == Pattern::Mark::none) continue;
      const bool starts = pattern.mark == Pattern::Mark::launch || pattern.mark == Pattern::Mark::start;
      (starts ? tells_of_start : tells_of_trouble) |= seen_[&pattern]++ < 2 || allowance_ > 0;
    }
  }
  if (!tells_of_trouble && !tells_of_start) return 0;
  // A start follows an end, before which every writer has been heard.
  const std::uint64_t depth = depth_reaching_progress();
  return tells_of_trouble ? depth : std::min(depth, longest_context_of_a_start);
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

void LinePicker::drop_all_but(std::uint64_t depth) {
  for (Span& span : passed_) {
    const std::uint64_t later_lines = passed_lines_ - span.line_feeds;
    const std::uint64_t wanted = depth - std::min(depth, later_lines);
    if (wanted >= span.line_feeds && wanted > 0) return;
    const std::string_view tail = last_lines(span.text, wanted);
    const std::uint64_t skipped = span.line_feeds - scan::count_line_feeds(tail);
    const auto tail_hits = std::partition_point(span.hits.begin(), span.hits.end(), [&](const HitLine& hit) {
      return span.block->text_of(hit).data() < tail.data();
    });
    drop({span.block,
          span.text.substr(0, span.text.size() - tail.size()),
          span.first_line,
          skipped,
          {span.hits.begin(), tail_hits}});
    span = {
        span.block, tail, span.first_line + skipped, span.line_feeds - skipped, {tail_hits, span.hits.end()}};
    passed_lines_ -= skipped;
    if (wanted > 0) return;
  }
}

void LinePicker::catch_up(std::uint64_t depth, std::uint64_t repeats_from) {
  drop_all_but(depth);
  for (; !passed_.empty(); passed_.pop_front()) {
    Span& span = passed_.front();
    allowance_ -= static_cast<std::int64_t>(span.line_feeds);
    while (!span.text.empty()) read_first_line(span, span.first_line >= repeats_from);
  }
  passed_lines_ = 0;
  passed_bytes_ = 0;
}

}  // namespace gpuforensics::extract
