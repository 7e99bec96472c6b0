#include "extract/log/repeat_finder.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/limits.hpp"
#include "extract/log/traceback.hpp"

namespace gpuforensics::extract {
namespace {

/// Lines that lie further apart than this are no series. So much of a log is held while a series may go on.
constexpr std::uint64_t longest_gap_in_series = 8 * base::mib;
/// Both tables start afresh or are pruned at this size, which bounds their memory.
constexpr std::size_t most_remembered_lines = 32'768;

/// How many bytes at the start of `text` give a time more exactly than to the minute: the "34.567" of
/// ":14:34.567", or the "9.123456" of an uptime. `before` is what precedes it.
std::size_t size_of_seconds(std::string_view before, std::string_view text) {
  constexpr std::size_t microsecond_digits = 6;
  const std::size_t size = text.size();
  const bool follows_minutes = before.size() >= 4 && before.back() == ':' && before[before.size() - 4] == ':';
  const std::size_t whole = base::take_while(text, base::is_digit).size();
  const std::size_t fraction =
      base::take_one_of(text, ".,") ? base::take_while(text, base::is_digit).size() : 0;
  const bool is_seconds = follows_minutes ? whole == 2 : whole == 1 && fraction >= microsecond_digits;
  return is_seconds ? size - text.size() : 0;
}

/// The parts of a line's prefixes, without the seconds of any time.
void add_prefix_parts(std::string_view prefix, std::vector<std::string_view>& parts) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < prefix.size(); ++at) {
    if (!base::is_digit(prefix[at])) continue;
    if (const std::size_t size = size_of_seconds(prefix.substr(0, at), prefix.substr(at)); size > 0) {
      parts.push_back(prefix.substr(start, at - start));
      start = at + size;
      at = start - 1;
    }
  }
  parts.push_back(prefix.substr(start));
}

/// The `count` lines after `hit`. Nothing if the block ends before they do.
std::optional<std::string_view> lines_after(const ScannedBlock& block, const HitLine& hit,
                                            std::uint64_t count) {
  const std::string_view text = block.block.text();
  std::size_t end = hit.end;
  for (; count > 0 && end != std::string_view::npos; --count) end = text.find('\n', end + 1);
  if (end == std::string_view::npos) return std::nullopt;
  return text.substr(hit.end, end - hit.end);
}

}  // namespace

void RepeatFinder::add(std::shared_ptr<ScannedBlock> block, bool spares_repeats) {
  ScannedBlock& scanned = *block;
  bytes_ += scanned.block.text().size();
  bool has_repeats = false;
  for (HitLine& hit : scanned.hits) {
    const LineTemplate& alike = template_of(scanned, hit);
    hit.can_match = alike.can_match;
    hit.opens_message = alike.opens_message || hit.is_traceback_header;
    // A traceback that goes on in the next block is read, since its end is not known here.
    if (hit.is_near_frame && hit.index + 1 >= scanned.line_feeds) continue;
    hit.is_near_frame &= alike.is_frame_or_exception;
    if (!hit.can_match && !hit.is_near_frame && !hit.is_traceback_header) continue;

    const auto following = lines_after(scanned, hit, alike.following_lines);
    if (!following) continue;
    std::uint64_t key = hit.digitless_hash + (hit.is_near_frame ? 1 : 0);
    const auto add_to_key = [&key](std::string_view part) {
      key = XXH3_64bits_withSeed(part.data(), part.size(), key);
    };
    add_to_key(*following);
    const std::string_view text = scanned.text_of(hit);
    for (const auto& [begin, size] : alike.telling_digits) add_to_key(text.substr(begin, size));
    has_repeats |= join_series(key, hit, spares_repeats);
  }
  waiting_.push_back({std::move(block), bytes_, has_repeats});
  forget_distant_lines();
}

void RepeatFinder::finish() {
  is_finished_ = true;
  if (bytes_ > longest_gap_in_series) return;
  // All of the log's repeats are still here, and reading them is quick enough.
  for (const Waiting& waiting : waiting_) {
    for (HitLine& hit : waiting.block->hits) hit.next_repeat = nullptr;
  }
}

std::shared_ptr<ScannedBlock> RepeatFinder::take() {
  if (waiting_.empty()) return {};
  Waiting& first = waiting_.front();
  if (first.has_repeats && !is_finished_ && bytes_ - first.end <= longest_gap_in_series) return {};
  std::shared_ptr<ScannedBlock> block = std::move(first.block);
  waiting_.pop_front();
  return block;
}

const RepeatFinder::LineTemplate& RepeatFinder::template_of(ScannedBlock& block, HitLine& hit) {
  if (const LineTemplate* known = base::lookup(templates_, hit.digitless_hash)) return *known;
  if (templates_.size() >= most_remembered_lines) templates_.clear();
  LineTemplate& alike = templates_[hit.digitless_hash];
  matcher_.match(block, hit);

  // Where a pattern spells out a digit, a line with other digits may match any of its candidates.
  std::vector<const Pattern*> patterns = matcher_.candidates_if_digits_decide(block, hit);
  const bool digits_decide = !patterns.empty();
  std::vector<std::string_view> parts;
  for (const Message& message : hit.messages) {
    add_prefix_parts({message.line.text.data(), message.line.message.data()}, parts);
    alike.is_frame_or_exception |= is_frame_or_exception(message.line.message);
    for (const PatternMatch& match : message.matches) patterns.push_back(match.pattern);
  }
  bool all_digits_tell = digits_decide;
  bool marks_a_run = false;
  for (const Pattern* pattern : patterns) {
    alike.can_match = true;
    alike.opens_message |= pattern->introduces_traceback || !pattern->followed_by.empty();
    if (!pattern->followed_by.empty())
      alike.following_lines = std::max(alike.following_lines, pattern->within_lines);
    all_digits_tell |= !pattern->followed_by.empty();
    marks_a_run |= pattern->mark != Pattern::Mark::none;
  }
  for (const Message& message : hit.messages) {
    if (all_digits_tell) parts.push_back(message.line.message);
    for (const PatternMatch& match : message.matches) {
      for (const Capture& capture : match.captured.captures) {
        if (!all_digits_tell && !base::has(match.pattern->varying_fields, capture.name))
          parts.push_back(capture.value);
      }
    }
  }
  // Two runs can start and end within one minute.
  const std::string_view text = block.text_of(hit);
  if (marks_a_run) parts = {text};
  for (const std::string_view part : parts) {
    if (std::none_of(part.begin(), part.end(), base::is_digit)) continue;
    alike.telling_digits.push_back(
        {static_cast<std::uint32_t>(part.data() - text.data()), static_cast<std::uint32_t>(part.size())});
  }
  return alike;
}

bool RepeatFinder::join_series(std::uint64_t key, HitLine& hit, bool spares_repeats) {
  const auto [entry, is_new] = latest_.try_emplace(key);
  Latest& latest = entry.value();
  // A block with repeats waits for as long as a line can be near enough to refer back into it.
  const bool is_near = !is_new && bytes_ - latest.block_end <= longest_gap_in_series;
  if (is_near && latest.hit != nullptr) latest.hit->next_repeat = &hit;
  const bool is_repeat = is_near && spares_repeats;
  latest = {is_repeat ? &hit : nullptr, bytes_};
  return is_repeat;
}

void RepeatFinder::forget_distant_lines() {
  if (latest_.size() < std::max(most_remembered_lines, 2 * size_after_forgetting_)) return;
  for (auto entry = latest_.begin(); entry != latest_.end();)
    entry =
        bytes_ - entry->second.block_end > longest_gap_in_series ? latest_.erase(entry) : std::next(entry);
  size_after_forgetting_ = latest_.size();
}

}  // namespace gpuforensics::extract
