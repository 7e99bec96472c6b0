#include "redact/rewrite/joined_lines.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/pbs/pbs.hpp"

namespace gpuforensics::redact {

std::size_t JoinedLines::read(char* buffer, std::size_t size) {
  if (ready_.empty()) join_next_part();
  const std::size_t copied = ready_.copy(buffer, size);
  ready_.remove_prefix(copied);
  return copied;
}

void JoinedLines::join_next_part() {
  const std::size_t carried = held_.size() - part_size_;
  std::copy(held_.begin() + part_size_, held_.end(), buffer_.data());
  held_ = {buffer_.data(), carried + source_.fill(buffer_.data() + carried, part_bytes - carried)};
  part_size_ = held_.size();
  // Nearly every log lacks the word that both kinds of record start with.
  const bool may_hold_record = held_.find("Job ") != std::string_view::npos;
  if (part_size_ >= part_bytes) {
    // A part ends where a job's record starts, so that no record is split.
    const std::string_view late = held_.substr(part_bytes / 2);
    const std::size_t next_job =
        may_hold_record ? std::min(late.find("\nJob Id: "), late.find("\nJob <")) : std::string_view::npos;
    const std::size_t line_end = next_job != std::string_view::npos ? next_job : late.rfind('\n');
    if (line_end != std::string_view::npos) part_size_ = part_bytes / 2 + line_end + 1;
  }
  ready_ = held_.substr(0, part_size_);
  if (!may_hold_record) return;
  if (base::contains(ready_, "Job Id: ") && base::contains(ready_, "job_state = "))
    ready_ = joined_ = extract::job::join_wrapped_qstat(ready_);
  if (base::contains(ready_, "Job <") && base::contains(ready_, ": Submitted from"))
    ready_ = joined_ = extract::job::join_wrapped_lsf(ready_);
}

}  // namespace gpuforensics::redact
