#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "extract/dispatch/job_readers.hpp"
#include "support/support.hpp"

namespace gpuforensics::extract::job {

/// Offers a file to the job-side readers, as the scanner does.
inline Findings offer_to_readers(std::string_view text, std::string_view name) {
  Readers readers;
  add_readers(readers);
  const base::Limits limits;
  const Document document{name, text, 1, limits};
  Findings findings;
  for (const DocumentReader& reader : readers.documents) {
    if (!reader.recognises(name, text)) continue;
    reader.read(document, findings);
    return findings;
  }
  const auto is_present = [&](std::string_view anchor) { return base::contains(text, anchor); };
  for (const SectionReader& reader : readers.sections) {
    if (std::any_of(reader.anchors.begin(), reader.anchors.end(), is_present))
      reader.read(document, findings);
  }
  return findings;
}

/// Reads a sample. Every sample also serves to check that a cut or garbled copy of it is read or refused
/// with a base::Error: any other exception, or a crash, fails the test.
inline Findings read_job_file(std::string_view text, std::string_view name = "file") {
  constexpr std::size_t copies = 8;
  constexpr std::string_view garbage = "\n |:=\"-9[x";
  for (std::size_t i = 1; i <= copies; ++i) {
    const std::size_t at = i * 7919 % text.size();
    std::string garbled(text);
    garbled[at] = garbage[i % garbage.size()];
    test::error_from([&] { offer_to_readers(garbled, name); });
    test::error_from([&] { offer_to_readers(text.substr(0, at), name); });
  }
  return offer_to_readers(text, name);
}

/// "kind@host:line" for each event.
inline std::string outline(const Findings& findings) {
  std::vector<std::string> events;
  for (const Event& event : findings.events) {
    events.push_back(event.kind + "@" + event.place.host + ":" + std::to_string(event.citation.line));
  }
  return base::join(events, " ");
}

inline std::string time_text(const base::Stamp& stamp) {
  return stamp ? base::format_time(base::Time(stamp.value)) : "";
}

}  // namespace gpuforensics::extract::job
