#include "redact/rewrite/joined_lines.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/pbs/pbs.hpp"

namespace gpuforensics::redact {

std::size_t JoinedLines::read(char* buffer, std::size_t size) {
  if (served_ == joined_.size()) join_next_part();
  const std::size_t copied = joined_.copy(buffer, size, served_);
  served_ += copied;
  return copied;
}

void JoinedLines::join_next_part() {
  // Half of it holds the record of a job on thousands of nodes.
  constexpr std::size_t part_bytes = base::mib;
  bundle::read_up_to(source_, held_, part_bytes);
  std::size_t end = held_.size();
  if (end >= part_bytes) {
    // A part ends where a job's record starts, so that no record is split.
    const std::string_view late = std::string_view(held_).substr(part_bytes / 2);
    const std::size_t next_job = std::min(late.find("\nJob Id: "), late.find("\nJob <"));
    const std::size_t line_end = next_job != std::string_view::npos ? next_job : late.rfind('\n');
    if (line_end != std::string_view::npos) end = part_bytes / 2 + line_end + 1;
  }
  joined_.assign(held_, 0, end);
  if (base::contains(joined_, "Job Id: ") && base::contains(joined_, "job_state = "))
    joined_ = extract::job::join_wrapped_qstat(joined_);
  if (base::contains(joined_, "Job <") && base::contains(joined_, ": Submitted from"))
    joined_ = extract::job::join_wrapped_lsf(joined_);
  served_ = 0;
  held_.erase(0, end);
}

}  // namespace gpuforensics::redact
