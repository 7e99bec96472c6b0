#include "collect/schedulers/records.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "extract/dispatch/job_readers.hpp"

namespace gpuforensics::collect {

std::vector<extract::SchedulerRecord> scheduler_records(std::string_view name, std::string_view text) {
  extract::Readers readers;
  extract::job::add_readers(readers);
  const base::Limits limits;
  const extract::Document document{name, text, 1, limits};
  extract::Findings findings;
  for (const extract::DocumentReader& reader : readers.documents) {
    if (!reader.recognises(name, text.substr(0, 64 * base::kib))) continue;
    reader.read(document, findings);
    return findings.job.records;
  }
  for (const extract::SectionReader& reader : readers.sections) {
    const auto is_present = [&](std::string_view anchor) { return base::contains(text, anchor); };
    if (std::any_of(reader.anchors.begin(), reader.anchors.end(), is_present))
      reader.read(document, findings);
  }
  return findings.job.records;
}

std::vector<Attempt> attempts_of(const std::vector<extract::SchedulerRecord>& records) {
  std::vector<Attempt> attempts;
  for (const extract::SchedulerRecord& record : records) {
    if (!record.start || record.hosts.empty()) continue;
    const base::Time start(record.start.value);
    auto same =
        std::find_if(attempts.begin(), attempts.end(), [&](const Attempt& a) { return a.start == start; });
    Attempt& attempt = same != attempts.end() ? *same : attempts.emplace_back(Attempt{{}, start, {}});
    base::append(attempt.hosts, record.hosts);
    if (record.end) {
      attempt.end = base::Time(record.end.value);
    } else if (record.state != extract::TerminalState::running && !attempt.end) {
      attempt.end = base::now();
    }
  }
  return attempts;
}

}  // namespace gpuforensics::collect
