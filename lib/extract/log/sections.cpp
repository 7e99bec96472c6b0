#include "extract/log/sections.hpp"

#include <algorithm>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "extract/surplus.hpp"
#include "scan/byte_counts.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t lead_in = 2 * base::kib;
/// A tool that runs in a loop for days is read in pieces of this size.
constexpr std::size_t longest_run = 16 * base::mib;

/// The start of the first whole line among the `bytes` before `offset`.
std::size_t line_start_before(std::string_view text, std::size_t offset, std::size_t bytes) {
  return offset <= bytes ? 0 : text.rfind('\n', offset - bytes) + 1;
}

/// Whether the tool's output stands behind a carrier's prefix. A tool's own lines can start alike too, but
/// then an anchor is on a line without that start, or within it.
bool is_carried(std::string_view text, const SectionReader& reader, const scan::Peeler& peeler) {
  std::size_t anchor = std::string_view::npos;
  for (const std::string_view literal : reader.anchors) anchor = std::min(anchor, text.find(literal));
  if (anchor == std::string_view::npos) return false;
  const std::size_t start = text.rfind('\n', anchor) + 1;
  const std::size_t carried =
      peeler.unwrap(text.substr(start, text.find('\n', anchor) - start)).carrier.size();
  // An anchor can begin with the blank that ends the prefix.
  return carried > 0 && start + carried <= anchor + 1;
}

/// What a reader makes of `text`, apart from the file's other findings.
Findings trial_reading(const SectionReader& reader, std::string_view text, const Findings& of_file,
                       const base::Limits& limits) {
  Findings found{.artifact = of_file.artifact};
  try {
    reader.read({found.artifact.name, text, 1, limits}, found);
  } catch (const base::Error&) {
    return {};
  }
  return found;
}

}  // namespace

void SectionCollector::add(const std::shared_ptr<ScannedBlock>& block, std::uint64_t first_line) {
  const std::string_view text = block->block.text();
  for (std::size_t reader = 0; reader < readers_.size(); ++reader) {
    Run& run = runs_[reader];
    const auto anchor = std::find_if(block->anchors.begin(), block->anchors.end(),
                                     [&](const auto& found) { return found.reader == reader; });
    std::size_t begin = 0;
    if (anchor != block->anchors.end()) {
      if (run.first_line == 0) begin = open(run, text, anchor->first, first_line);
      run.still_wanted = anchor->last + readers_[reader].reach;
    }
    if (run.first_line == 0) continue;
    const std::size_t end = std::min(text.find('\n', run.still_wanted), text.size() - 1) + 1;
    run.text.append(text.substr(begin, end - begin));
    run.still_wanted -= std::min(run.still_wanted, text.size());
    if (run.still_wanted > 0 && run.text.size() <= std::max(longest_run, readers_[reader].reach)) continue;
    close(reader);
    drop_surplus_tool_output(findings_);
  }
  previous_ = block;
}

std::size_t SectionCollector::open(Run& run, std::string_view text, std::size_t anchor,
                                   std::uint64_t first_line) const {
  const std::size_t begin = line_start_before(text, anchor, lead_in);
  run.first_line = first_line + scan::count_line_feeds(text.substr(0, begin));
  if (anchor < lead_in && previous_) {
    const std::string_view earlier = previous_->block.text();
    run.text = earlier.substr(line_start_before(earlier, earlier.size(), lead_in - anchor));
    run.first_line -= scan::count_line_feeds(run.text);
  }
  return begin;
}

void SectionCollector::close(std::size_t reader) {
  const Run run = std::exchange(runs_[reader], {});
  std::string_view text = run.text;
  std::string plain;
  if (is_carried(text, readers_[reader], peeler_)) {
    plain = peeler_.without_carriers(text);
    // What was taken for a prefix can be the tool's own, and hold the time of its events.
    const Findings as_written = trial_reading(readers_[reader], text, findings_, limits_);
    const Findings as_plain = trial_reading(readers_[reader], plain, findings_, limits_);
    const bool needs_prefix =
        !as_written.events.empty() && as_written.events.size() >= as_plain.events.size();
    if (!needs_prefix && !as_plain.types.empty()) text = plain;
  }
  try {
    readers_[reader].read({findings_.artifact.name, text, run.first_line, limits_}, findings_);
  } catch (const base::Error& error) {
    if (!base::has(findings_.problems, error.cause())) findings_.problems.push_back(error.cause());
  }
}

void SectionCollector::finish() {
  for (std::size_t reader = 0; reader < readers_.size(); ++reader) {
    if (runs_[reader].first_line != 0) close(reader);
  }
}

}  // namespace gpuforensics::extract
