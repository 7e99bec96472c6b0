#include "extract/dispatch/extractor.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "extract/classify/classify.hpp"
#include "extract/classify/containers.hpp"
#include "extract/dispatch/identify.hpp"
#include "extract/dispatch/sections.hpp"
#include "extract/dispatch/settle_type.hpp"
#include "extract/log/collective_trace.hpp"
#include "extract/log/line_picker.hpp"
#include "extract/log/log_reader.hpp"
#include "extract/surplus.hpp"
#include "io/text_source.hpp"
#include "scan/controls.hpp"
#include "scan/log_text.hpp"

namespace gpuforensics::extract {
namespace {

/// False if the reader could not make sense of it. `bytes` then holds all that was taken from `rest`.
bool read_document(const DocumentReader& reader, std::string& bytes, bundle::ByteSource& rest, bool is_text,
                   const base::Limits& limits, Findings& findings) {
  read_up_to(rest, bytes, limits.document_bytes + 1);
  if (bytes.size() > limits.document_bytes) {
    findings.problems.push_back("it is larger than " + base::format_size(limits.document_bytes) +
                                ", the limit for one document (--max-document)");
    return false;
  }
  if (is_text) bytes.resize(scan::strip_controls(bytes.data(), bytes.size()));
  try {
    reader.read({findings.artifact.name, bytes, 1, limits}, findings);
  } catch (const base::Error& error) {
    findings = {.artifact = findings.artifact, .problems = {error.cause()}};
  }
  return !findings.types.empty();
}

}  // namespace

Extractor::Extractor(const Catalogue& catalogue, Readers readers, std::string_view prepared_scanner)
    : readers_(std::move(readers)),
      matcher_(std::make_unique<Matcher>(catalogue, readers_.sections, prepared_scanner)) {}

Extractor::~Extractor() = default;

const Catalogue& Extractor::catalogue() const { return matcher_->catalogue(); }

Findings Extractor::extract(const bundle::Artifact& artifact, bundle::ByteSource& source,
                            const base::Limits& limits, base::ThreadPool& pool) const {
  Findings findings{.artifact = artifact};
  bundle::TextSource content(source);
  const bool is_text = content.is_text();

  std::string bytes;
  read_up_to(content, bytes, short_head_bytes);
  Identity identity = identify(readers_, artifact.name, bytes);
  if (bytes.size() == short_head_bytes && identity.reader == nullptr && is_text &&
      !may_show_events(identity.text.type)) {
    read_up_to(content, bytes, long_head_bytes);
    identity = identify(readers_, artifact.name, bytes);
  }
  const bool was_read = identity.reader != nullptr &&
                        read_document(*identity.reader, bytes, content, is_text, limits, findings);
  findings.text = identity.reader == nullptr || was_read ? identity.text : classify(artifact.name, bytes);
  if (is_text && !was_read && may_show_settings(findings.text.type)) {
    bundle::PrefixedSource whole(bytes, &content);
    scan::LogText text(whole, matcher_->catalogue().formats(), limits, matcher_->rule_finder());
    read_log(text, limits, pool, findings);
    findings.line_map = text.lines();
    base::append(findings.problems, text.problems());
  }
  settle_type(matcher_->catalogue(), findings);
  drop_surplus_node_facts(findings);
  return findings;
}

void Extractor::read_log(scan::LogText& text, const base::Limits& limits, base::ThreadPool& pool,
                         Findings& findings) const {
  struct InFlight {
    std::shared_ptr<ScannedBlock> scanned = std::make_shared<ScannedBlock>();
    bool is_last = false;
    std::atomic<bool> done = false;
  };
  // Once the file's end has been seen, `peeler` may know more than the earlier blocks are matched with.
  scan::Peeler peeler = text.peeler();
  const scan::Peeler* blocks_peeler = &text.peeler();
  LogReader reader(*matcher_, limits, findings, peeler);
  SectionCutter cutter(findings.text);
  LinePicker picker(*matcher_, findings.text, reader);
  SectionCollector sections(readers_.sections, limits, findings, peeler);
  TraceTotals traces;
  std::uint64_t line = 1;
  bool& ends_mid_line = findings.log.ends_mid_line;
  std::deque<InFlight> in_flight;
  const auto join_finished = [&] {
    for (; !in_flight.empty() && in_flight.front().done; in_flight.pop_front()) {
      const std::shared_ptr<ScannedBlock>& scanned = in_flight.front().scanned;
      if (scanned->block.text().empty()) continue;
      const bool is_container =
          findings.text.type == TextType::transcript || findings.text.type == TextType::node_report;
      if (is_container && !peeler.inferred().empty()) {
        cutter.add(peeler.without_carriers(scanned->block.text()), line);
      } else {
        cutter.add(scanned->block.text(), line);
      }
      scanned->first_line = line;
      sections.add(scanned);
      traces.add(*scanned);
      picker.add(scanned, in_flight.front().is_last);
      line += scanned->line_feeds;
      ends_mid_line = !scanned->block.text().ends_with('\n');
    }
  };

  base::TaskGroup tasks(pool);
  scan::BlockReader blocks(text, limits.line_bytes);
  std::uint64_t bytes = 0;
  while (std::optional<scan::Block> block = blocks.next()) {
    bytes += block->text().size();
    if (blocks.at_end() && bytes > short_head_bytes) {
      // Prefixes are learned from a file's start, but a new one may begin later. The end matters most, so
      // they are learned again there.
      if (scan::Peeler wider = peeler; wider.learn_from_end(block->text(), matcher_->rule_finder())) {
        tasks.wait();
        join_finished();
        peeler = std::move(wider);
        blocks_peeler = &peeler;
      }
    }
    InFlight& slot = in_flight.emplace_back();
    slot.scanned->block = std::move(*block);
    slot.is_last = blocks.at_end();
    const auto scan_block = [this, &slot, blocks_peeler, matches_ahead = picker.matches_most_hits()] {
      ScannedBlock& scanned = *slot.scanned;
      scanned = matcher_->scan(std::move(scanned.block), *blocks_peeler);
      for (std::size_t i = 0; matches_ahead && i < scanned.hits.size(); ++i)
        matcher_->match(scanned, scanned.hits[i]);
      slot.done = true;
    };
    if (slot.is_last) {
      scan_block();
    } else {
      tasks.run(scan_block);
    }
    if (in_flight.size() > 8 * std::size_t{pool.threads()}) tasks.wait();
    join_finished();
  }
  tasks.wait();
  join_finished();

  picker.finish();
  reader.finish();
  sections.finish();
  findings.log.traces = traces.finish(findings.artifact.name);
  findings.log.lines = ends_mid_line ? line : line - 1;
}

}  // namespace gpuforensics::extract
