#pragma once

#include <memory>

#include "base/system/threads.hpp"
#include "extract/catalogue.hpp"
#include "extract/findings.hpp"
#include "extract/reader.hpp"
#include "io/artifact.hpp"

namespace gpuforensics::scan {
class LogText;
}

namespace gpuforensics::extract {

class Matcher;

/// Turns one artifact at a time into Findings. Any number of threads may use it at once.
class Extractor {
 public:
  /// `catalogue` must outlive it. `prepared_scanner` is as for Matcher.
  Extractor(const Catalogue& catalogue, Readers readers, std::string_view prepared_scanner);
  ~Extractor();

  /// Spreads a large log's blocks over whichever of the pool's threads are idle.
  Findings extract(const bundle::Artifact& artifact, bundle::ByteSource& source, const base::Limits& limits,
                   base::ThreadPool& pool) const;

  const Catalogue& catalogue() const;
  const Matcher& matcher() const { return *matcher_; }

 private:
  void read_log(scan::LogText& text, const base::Limits& limits, base::ThreadPool& pool,
                Findings& findings) const;

  Readers readers_;
  std::unique_ptr<const Matcher> matcher_;
};

}  // namespace gpuforensics::extract
