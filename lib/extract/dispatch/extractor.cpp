#include "extract/dispatch/extractor.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/system/pipeline.hpp"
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

/// So far the scan may run ahead of the join. A block in which every line matches takes 3 MiB.
constexpr std::size_t blocks_ahead_for_each_thread = 8;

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
  scan::Peeler peeler = text.peeler();
  LogReader reader(*matcher_, limits, findings, peeler);
  SectionCutter cutter(findings.text);
  LinePicker picker(*matcher_, findings.text, reader);
  SectionCollector sections(readers_.sections, limits, findings, peeler);
  TraceTotals traces;
  std::uint64_t line = 1;
  bool& ends_mid_line = findings.log.ends_mid_line;
  std::atomic<bool> matches_ahead = false;
  const auto join = [&](const std::shared_ptr<ScannedBlock>& scanned, bool is_last) {
    if (scanned->peeler != &text.peeler()) peeler = *scanned->peeler;
    if (scanned->block.text().empty()) return;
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
    picker.add(scanned, is_last);
    matches_ahead = picker.matches_most_hits();
    line += scanned->line_feeds;
    ends_mid_line = !scanned->block.text().ends_with('\n');
  };

  scan::BlockReader blocks(text, limits.line_bytes);
  std::uint64_t bytes = 0;
  // Prefixes are learned from a file's start, but a new one may begin later. The end matters most, so they
  // are learned again there.
  scan::Peeler peeler_at_end = text.peeler();
  const std::size_t blocks_ahead = blocks_ahead_for_each_thread * pool.threads();
  base::run_pipeline(pool, blocks_ahead, [&]() -> std::optional<base::PipelineItem> {
    std::optional<scan::Block> block = blocks.next();
    if (!block) return std::nullopt;
    bytes += block->text().size();
    const bool is_last = blocks.at_end();
    const bool has_new_prefix = is_last && bytes > short_head_bytes &&
                                peeler_at_end.learn_from_end(block->text(), matcher_->rule_finder());
    const auto scanned = std::make_shared<ScannedBlock>(
        ScannedBlock{.block = std::move(*block), .peeler = has_new_prefix ? &peeler_at_end : &text.peeler()});
    const auto scan_block = [this, scanned, &matches_ahead] {
      *scanned = matcher_->scan(std::move(scanned->block), *scanned->peeler);
      for (std::size_t i = 0; matches_ahead && i < scanned->hits.size(); ++i)
        matcher_->match(*scanned, scanned->hits[i]);
    };
    return base::PipelineItem{scan_block, [&join, scanned, is_last] { join(scanned, is_last); }};
  });

  picker.finish(pool);
  reader.finish();
  sections.finish();
  findings.log.traces = traces.finish(findings.artifact.name);
  findings.log.lines = ends_mid_line ? line : line - 1;
}

}  // namespace gpuforensics::extract
