#include "incident/join/gatherer.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>

#include "base/collections.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "extract/dispatch/identify.hpp"
#include "extract/dispatch/job_readers.hpp"
#include "extract/dispatch/node_readers.hpp"
#include "telemetry/detect/analyse.hpp"
#include "telemetry/detect/findings.hpp"

namespace gpuforensics::incident {

namespace {

const extract::Classification telemetry_text{extract::TextType::tool_output,
                                             "it is a series of measurements"};

/// Keeps one Evidence an artifact.
void merge_findings(std::vector<extract::Findings> added, const extract::Catalogue& catalogue,
                    Evidences& all) {
  if (added.empty()) return;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < all.size(); ++i) places[all[i].name()] = i;
  for (extract::Findings& findings : added) {
    findings.text = telemetry_text;
    for (extract::Event& event : findings.events) event.text_type = findings.text.type;
    Evidence evidence = evidence_from(std::move(findings), catalogue);
    const std::size_t* place = base::lookup(places, evidence.name());
    if (place == nullptr) {
      all.push_back(std::move(evidence));
      continue;
    }
    Evidence& into = all[*place];
    into.findings.text = evidence.findings.text;
    into.findings.types.merge(evidence.findings.types);
    base::append(into.findings.problems, std::move(evidence.findings.problems));
    std::move(evidence.events.begin(), evidence.events.end(), std::back_inserter(into.events));
    std::stable_sort(into.events.begin(), into.events.end(),
                     [](const auto& a, const auto& b) { return a.citation.line < b.citation.line; });
  }
}

}  // namespace

extract::Readers all_readers() {
  extract::Readers readers;
  extract::job::add_readers(readers);
  extract::node::add_readers(readers);
  return readers;
}

extract::Classification classify_file(std::string_view name, std::string_view head) {
  static const extract::Readers readers = all_readers();
  const bool is_utf16 = base::is_utf16(base::detect_encoding(head));
  const std::string converted = is_utf16 ? base::decode_saved_text(head) : "";
  if (is_utf16) head = converted;
  if (telemetry::recognises(name, head.substr(0, telemetry::head_bytes))) return telemetry_text;
  return extract::identify(readers, name, head).text;
}

Gatherer::Gatherer(const extract::Extractor& extractor, const base::Limits& limits, base::ThreadPool& pool)
    : extractor_(extractor), limits_(limits), pool_(pool), metrics_(limits) {}

void Gatherer::read(const bundle::Artifact& artifact, bundle::ByteSource& source) {
  std::string head(telemetry::head_bytes, '\0');
  head.resize(source.fill(head.data(), head.size()));
  bundle::PrefixedSource whole(head, &source);
  if (telemetry::recognises(artifact.name, head)) {
    metrics_.read(artifact, whole);
    // A few samples also tell the node's state, such as why its clocks are held back.
    if (head.size() == telemetry::head_bytes) return;
    whole = bundle::PrefixedSource(head);
  }
  add(extractor_.extract(artifact, whole, limits_, pool_));
}

void Gatherer::add(extract::Findings findings) {
  Evidence evidence = evidence_from(std::move(findings), extractor_.catalogue());
  const std::lock_guard lock(mutex_);
  evidences_.push_back(std::move(evidence));
}

Gathered Gatherer::finish() {
  const telemetry::Dataset dataset = metrics_.finish();
  telemetry::Report metrics = telemetry::analyse(dataset, {}, pool_);
  const extract::Catalogue& catalogue = extractor_.catalogue();
  merge_findings(telemetry::findings_of(dataset, metrics), catalogue, evidences_);
  return {std::move(evidences_), std::move(metrics)};
}

}  // namespace gpuforensics::incident
