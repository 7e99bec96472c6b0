#include "redact/rewrite/joined_lines.hpp"

#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/pbs/pbs.hpp"

namespace gpuforensics::redact {

std::size_t JoinedLines::read(char* buffer, std::size_t size) {
  if (!std::exchange(has_started_, true)) {
    // Further into a file, such output is part of a job's log, whose unknown lines do not go out.
    constexpr std::size_t head_bytes = 16 * base::kib;
    bundle::read_up_to(source_, held_, head_bytes);
    if (base::contains(held_, "Job Id: ") && base::contains(held_, "job_state = ")) {
      join_ = extract::job::join_wrapped_qstat;
    } else if (base::contains(held_, "Job <") && base::contains(held_, ": Submitted from")) {
      join_ = extract::job::join_wrapped_lsf;
    } else {
      joined_ = std::exchange(held_, {});
    }
  }
  if (served_ == joined_.size()) {
    if (join_ == nullptr) return source_.read(buffer, size);
    join_next_part();
  }
  const std::size_t copied = joined_.copy(buffer, size, served_);
  served_ += copied;
  return copied;
}

void JoinedLines::join_next_part() {
  // Far more than one job's record, so that a part can end where the next job starts.
  constexpr std::size_t part_bytes = 4 * base::mib;
  bundle::read_up_to(source_, held_, part_bytes);
  std::size_t end = held_.size();
  if (end >= part_bytes) {
    const std::size_t next_job = held_.rfind("\nJob ");
    const std::size_t line_end = next_job != std::string::npos ? next_job : held_.rfind('\n');
    if (line_end != std::string::npos) end = line_end + 1;
  }
  joined_ = join_(std::string_view(held_).substr(0, end));
  served_ = 0;
  held_.erase(0, end);
}

}  // namespace gpuforensics::redact
