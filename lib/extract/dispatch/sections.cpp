#include "extract/dispatch/sections.hpp"

#include <algorithm>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "extract/surplus.hpp"
#include "scan/byte_counts.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t lead_in = 2 * base::kib;
/// A tool that runs in a loop for days is read in pieces of this size. Reading one can take fifteen times
/// that.
constexpr std::size_t longest_passage = 12 * base::mib;
/// More than the tools print that a job runs as it starts.
constexpr std::size_t much_output = 256 * base::kib;
constexpr std::size_t first_tried_bytes = 16 * base::kib;
/// They bound the memory that is spent on sparing a reader.
constexpr std::size_t most_hashes = 4096;
constexpr std::size_t most_copies = 16;

/// The start of the first whole line among the `bytes` before `offset`.
std::size_t line_start_before(std::string_view text, std::size_t offset, std::size_t bytes) {
  return offset <= bytes ? 0 : scan::start_of_line(text, offset - bytes + 1);
}

std::string_view line_around(std::string_view text, std::size_t offset) {
  const std::size_t start = scan::start_of_line(text, offset);
  return text.substr(start, text.find('\n', offset) - start);
}

/// Whether the tool's output stands behind a carrier's prefix. A tool's own lines can start alike too, but
/// then an anchor is on a line without that start, or within it.
bool is_carried(std::string_view text, std::size_t anchor_end, const SectionReader& reader,
                const scan::Peeler& peeler) {
  const std::string_view line = line_around(text, anchor_end);
  std::size_t anchor = std::string_view::npos;
  for (const std::string_view literal : reader.anchors) anchor = std::min(anchor, line.find(literal));
  const std::size_t carried = peeler.unwrap(line).carrier.size();
  // An anchor can begin with the blank that ends the prefix.
  return anchor != std::string_view::npos && carried > 0 && carried <= anchor + 1;
}

/// What a reader makes of `text`, apart from the file's other findings.
Findings trial_reading(const SectionReader& reader, std::string_view text, const Findings& of_file,
                       const base::Limits& limits) {
  Findings found{.artifact = of_file.artifact};
  try {
    reader.read({found.artifact.name, text, 1, limits}, found);
  } catch (const base::Error& error) {
    return {.problems = {error.cause()}};
  }
  return found;
}

}  // namespace

SectionCollector::SectionCollector(const std::vector<SectionReader>& readers, const base::Limits& limits,
                                   Findings& findings, const scan::Peeler& peeler)
    : limits_(limits), findings_(findings), peeler_(peeler), gatherings_(readers.size()) {
  for (std::size_t i = 0; i < readers.size(); ++i) gatherings_[i].reader = &readers[i];
}

void SectionCollector::add(const std::shared_ptr<ScannedBlock>& block) {
  for (const ScannedBlock::SectionAnchor& anchor : block->anchors) {
    Gathering& gathering = gatherings_[anchor.reader];
    if (!is_spared(gathering) || !gathering.false_anchors.contains(anchor.digitless_hash))
      add_anchor(gathering, *block, anchor);
  }
  for (Gathering& gathering : gatherings_) {
    if (gathering.passage.first_line != 0) end_block(gathering, block->block.text());
  }
  block_start_ += block->block.text().size();
  previous_ = block;
}

void SectionCollector::finish() {
  for (Gathering& gathering : gatherings_) {
    if (gathering.passage.first_line != 0) close(gathering);
    read_copies(gathering);
  }
}

bool SectionCollector::is_spared(const Gathering& gathering) const {
  return gathering.bytes_read + gathering.passage.text.size() > much_output &&
         (findings_.text.type == TextType::job_output || findings_.text.type == TextType::unknown);
}

void SectionCollector::add_anchor(Gathering& gathering, const ScannedBlock& block,
                                  const ScannedBlock::SectionAnchor& anchor) {
  const std::string_view text = block.block.text();
  Passage& passage = gathering.passage;
  const std::uint64_t gap = block_start_ + anchor.offset - gathering.last_anchor;
  if (passage.first_line != 0 && gap > lead_in && is_spared(gathering)) {
    copy_to(gathering, text,
            std::min(end_of_reach(gathering, text), scan::start_of_line(text, anchor.offset)));
    if (gap > gathering.reader->reach + lead_in || starts_again(gathering, text, anchor)) close(gathering);
  }
  if (passage.first_line == 0) open(gathering, block, anchor.offset);
  gathering.last_anchor = block_start_ + anchor.offset;
  if (passage.anchors.size() < most_hashes &&
      (passage.anchors.empty() || passage.anchors.back() != anchor.digitless_hash))
    passage.anchors.push_back(anchor.digitless_hash);
}

bool SectionCollector::starts_again(const Gathering& gathering, std::string_view text,
                                    const ScannedBlock::SectionAnchor& anchor) const {
  const Passage& passage = gathering.passage;
  return anchor.digitless_hash == passage.anchors.front() && passage.first_anchor < passage.text.size() &&
         line_around(text, anchor.offset) == line_around(passage.text, passage.first_anchor);
}

void SectionCollector::open(Gathering& gathering, const ScannedBlock& block, std::size_t anchor) const {
  const std::string_view text = block.block.text();
  Passage& passage = gathering.passage;
  const std::size_t begin = line_start_before(text, anchor, lead_in);
  passage.first_line = block.first_line + scan::count_line_feeds(text.substr(0, begin));
  if (anchor < lead_in && previous_) {
    const std::string_view earlier = previous_->block.text();
    passage.text = earlier.substr(line_start_before(earlier, earlier.size(), lead_in - anchor));
    passage.first_line -= scan::count_line_feeds(passage.text);
  }
  passage.first_anchor = passage.text.size() + anchor - begin;
  gathering.copied_to = block_start_ + begin;
}

void SectionCollector::copy_to(Gathering& gathering, std::string_view text, std::size_t end) const {
  const std::size_t begin = gathering.copied_to - block_start_;
  if (end <= begin) return;
  gathering.passage.text.append(text.substr(begin, end - begin));
  gathering.copied_to = block_start_ + end;
}

std::size_t SectionCollector::end_of_reach(const Gathering& gathering, std::string_view text) const {
  const std::uint64_t reach = gathering.last_anchor + gathering.reader->reach;
  return std::min(text.find('\n', reach - std::min(reach, block_start_)), text.size() - 1) + 1;
}

void SectionCollector::end_block(Gathering& gathering, std::string_view text) {
  const SectionReader& reader = *gathering.reader;
  Passage& passage = gathering.passage;
  copy_to(gathering, text, end_of_reach(gathering, text));
  const bool is_complete = gathering.last_anchor + reader.reach <= block_start_ + text.size();
  if (is_complete || passage.text.size() > std::max(longest_passage, reader.reach)) return close(gathering);

  // False anchors that keep coming would never let the passage end.
  if (passage.text.size() <= much_output || !is_spared(gathering) || std::exchange(passage.was_tried, true))
    return;
  // A tool's real output nearly always shows at once.
  const std::size_t start = passage.text.find('\n', passage.first_anchor + first_tried_bytes);
  for (const std::size_t size : {start, passage.text.size()}) {
    Findings trial{.artifact = findings_.artifact};
    if (read(reader, {passage.text.substr(0, size), passage.first_line, passage.first_anchor}, trial)) return;
    if (size == passage.text.size() && !trial.problems.empty()) return;
  }
  gathering.false_anchors.insert(passage.anchors.begin(), passage.anchors.end());
  gathering.bytes_read += passage.text.size();
  passage = {};
}

void SectionCollector::close(Gathering& gathering) {
  const bool may_spare = is_spared(gathering) && gathering.texts_read.size() < most_hashes;
  Passage passage = std::exchange(gathering.passage, {});
  if (may_spare) {
    const std::uint64_t hash = base::Hash{}(passage.text);
    if (!gathering.texts_read.insert(hash).second && gathering.copies.size() < most_copies) {
      gathering.copies[hash] = std::move(passage);
      return;
    }
  }
  read_copies(gathering);
  gathering.bytes_read += passage.text.size();
  if (!read(*gathering.reader, passage, findings_) && gathering.false_anchors.size() < most_hashes)
    gathering.false_anchors.insert(passage.anchors.begin(), passage.anchors.end());
  drop_surplus_tool_output(findings_);
}

void SectionCollector::read_copies(Gathering& gathering) {
  std::map<std::uint64_t, const Passage*> by_line;
  for (const auto& [hash, copy] : gathering.copies) by_line[copy.first_line] = &copy;
  for (const auto& [line, copy] : by_line) read(*gathering.reader, *copy, findings_);
  gathering.copies.clear();
}

bool SectionCollector::read(const SectionReader& reader, const Passage& passage, Findings& findings) const {
  std::string_view text = passage.text;
  std::string plain;
  if (is_carried(text, passage.first_anchor, reader, peeler_)) {
    plain = peeler_.without_carriers(text);
    // What was taken for a prefix can be the tool's own, and hold the time of its events.
    const Findings as_written = trial_reading(reader, text, findings, limits_);
    const Findings as_plain = trial_reading(reader, plain, findings, limits_);
    if (as_written.types.empty() && as_plain.types.empty() && as_written.problems.empty()) return false;
    const bool needs_prefix =
        !as_written.events.empty() && as_written.events.size() >= as_plain.events.size();
    if (!needs_prefix && !as_plain.types.empty()) text = plain;
  }
  // A reader adds a type if it reads anything.
  std::set<std::string> earlier_types = std::exchange(findings.types, {});
  try {
    reader.read({findings.artifact.name, text, passage.first_line, limits_}, findings);
  } catch (const base::Error& error) {
    if (!base::has(findings.problems, error.cause())) findings.problems.push_back(error.cause());
  }
  const bool found = !findings.types.empty();
  findings.types.merge(earlier_types);
  return found;
}

}  // namespace gpuforensics::extract
