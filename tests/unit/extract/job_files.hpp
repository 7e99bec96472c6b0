#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "support/support.hpp"
#include "unit/extract/extract_text.hpp"

namespace gpuforensics::extract::job {

/// Reads a sample. Every sample also serves to check that a cut or garbled copy of it is read too: an
/// exception or a crash fails the test.
inline Findings read_job_file(std::string_view text, std::string_view name = "file") {
  constexpr std::size_t copies = 8;
  constexpr std::string_view garbage = "\n |:=\"-9[x";
  for (std::size_t i = 1; i <= copies; ++i) {
    const std::size_t at = i * 7919 % text.size();
    std::string garbled(text);
    garbled[at] = garbage[i % garbage.size()];
    CHECK_NOTHROW(test::extract_text(name, garbled));
    CHECK_NOTHROW(test::extract_text(name, text.substr(0, at)));
  }
  return test::extract_text(name, text);
}

/// Such as "sacct.failed_node on gpu012 at line 3; sacct.out_of_memory at line 6".
inline std::string events_in(const Findings& findings) {
  std::vector<std::string> events;
  for (const Event& event : findings.events) {
    events.push_back(event.kind + (event.place.host.empty() ? "" : " on " + event.place.host) + " at line " +
                     std::to_string(event.citation.line));
  }
  return base::join(events, "; ");
}

inline std::string time_text(const base::Stamp& stamp) {
  return stamp ? base::format_time(base::Time(stamp.value)) : "";
}

}  // namespace gpuforensics::extract::job
