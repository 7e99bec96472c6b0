#include "bundle/read/read_state.hpp"

#include <algorithm>
#include <utility>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "io/layout.hpp"
#include "io/names.hpp"
#include "io/records.hpp"
#include "io/screen.hpp"
#include "io/sources.hpp"

namespace gpuforensics::bundle {

bool ReadState::is_wanted(const std::string& name) {
  const std::string* job = base::lookup(input_.other_jobs, name);
  if (job == nullptr) return true;
  left_out_ = true;
  add_record(other_job_record(name, *job));
  return false;
}

void ReadState::offer(const Member& member, ByteSource& source, const MemberSink& sink,
                      std::string_view tail) {
  if (member.screening == Screening::nothing) return sink(member, source);
  const std::string& name = member.artifact.name;
  PeekedSource peeked(source, bytes_to_screen(member.size));
  const bool is_costly = member.size.value_or(peeked.head().size()) > small_file_bytes;
  const bool screens_text = member.screening >= (is_costly ? Screening::large_text : Screening::any_text);
  std::optional<Record> record = screen({name, member.size, peeked.head(), tail});
  if (!record) {
    // A short head can clear a text, as it does nearly every log. Only a long one can rule it out.
    if (!screens_text || !screen_text(input_.text_screen, name, peeked.head())) return sink(member, peeked);
    PeekedSource longer(peeked,
                        std::min<std::uint64_t>(member.size.value_or(UINT64_MAX), screened_text_bytes));
    record = screen_text(input_.text_screen, name, longer.head());
    if (!record) return sink(member, longer);
    record->size = member.size;
  }
  left_out_ = true;
  add_record(std::move(*record));
}

void ReadState::add_record(Record record) {
  // As artifacts.jsonl can hold it.
  record.original_name = base::printable(record.original_name);
  const std::lock_guard lock(mutex_);
  report_.records.push_back(std::move(record));
}

void ReadState::add_bundle(const std::string& name, BagContents contents, bool nested,
                           const std::function<std::string(const std::string&)>& rename) {
  keep_notable(contents.records);
  for (Record& record : contents.records) record.name = rename(record.name);
  const std::vector<Problem>& problems = contents.verification.problems;
  const bool is_cut = !problems.empty() && problems.front().path.empty();
  for (const Problem& problem : problems) {
    // That the manifests are lost too goes without saying.
    if (is_cut && is_tag_file(problem.path)) continue;
    const auto artifact = artifact_at(problem.path);
    const std::string place = artifact               ? rename(safe_name(artifact->name))
                              : problem.path.empty() ? name
                                                     : name + "/" + safe_name(problem.path);
    const bool is_absent = problem.kind == Problem::Kind::missing;
    contents.records.push_back(
        damaged_record(place, is_absent ? "it is missing from its bundle" : problem.reason));
  }
  const std::lock_guard lock(mutex_);
  base::append(report_.records, std::move(contents.records));
  (nested ? nested_bundles_ : report_.bundles).push_back(std::move(contents.verification.info));
}

InputReport ReadState::finish() {
  budget_.check();
  keep_notable(report_.records);
  report_.damaged = has_damage(report_.records);
  std::sort(nested_bundles_.begin(), nested_bundles_.end(),
            [](const BundleInfo& a, const BundleInfo& b) { return a.id < b.id; });
  base::append(report_.bundles, std::move(nested_bundles_));
  return std::move(report_);
}

}  // namespace gpuforensics::bundle
