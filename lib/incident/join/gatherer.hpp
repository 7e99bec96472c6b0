#pragma once

#include <mutex>

#include "extract/dispatch/extractor.hpp"
#include "incident/evidence.hpp"
#include "incident/incident.hpp"
#include "telemetry/formats/store.hpp"

namespace gpuforensics::incident {

/// What all the artifacts say, each on its own.
struct Gathered {
  Evidences evidences;
  telemetry::Report telemetry;
};

/// Extracts artifacts as they stream past.
class Gatherer {
 public:
  /// `extractor` must outlive it, and its catalogue the incident.
  Gatherer(const extract::Extractor& extractor, const base::Limits& limits, base::ThreadPool& pool);

  /// Safe from any number of threads.
  void read(const bundle::Artifact& artifact, bundle::ByteSource& source);

  Gathered finish();

 private:
  void add(extract::Findings findings);

  const extract::Extractor& extractor_;
  base::Limits limits_;
  base::ThreadPool& pool_;
  telemetry::Store metrics_;
  std::mutex mutex_;
  Evidences evidences_;
};

/// The readers of every format that is not line by line.
extract::Readers all_readers();

/// What a file is, as far as that shows without reading it: `extract::classify`, helped by every reader of
/// whole documents and of telemetry. `head` is as for `extract::classify`, in any encoding.
extract::Classification classify_file(std::string_view name, std::string_view head);

}  // namespace gpuforensics::incident
