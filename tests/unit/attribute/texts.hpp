#pragma once

#include <fmt/core.h>

#include <map>
#include <optional>
#include <ostream>
#include <string>

#include "attribute/analysis.hpp"
#include "support/support.hpp"

namespace gpuforensics::attribute {

using Files = std::map<std::string, std::string>;

inline std::string timeout_line(int rank, std::string_view time = "10:15:02", int group_rank = -1,
                                int sequence = 7, std::string_view call = "ALLREDUCE, NumelIn=8") {
  return fmt::format(
      "[rank{}]:[E304 {}.1 ProcessGroupNCCL.cpp:6] [Rank {}] Watchdog caught collective operation timeout: "
      "WorkNCCL(SeqNum={}, OpType={}, Timeout(ms)=600000) ran for 600060 milliseconds before timing out.\n",
      rank, time, group_rank < 0 ? rank : group_rank, sequence, call);
}

/// Four ranks a host: gpu01 has 0-3, and gpu02 has 4-7.
inline std::string init_line(int rank, int size, int pid_base = 100) {
  return fmt::format(
      "gpu0{0}:{1}:{1} [{2}] NCCL INFO comm 0x{1} rank {3} nranks {4} cudaDev {2} nvmlDev {2} busId {5}a000 "
      "commId 0xabc - Init COMPLETE\n",
      rank / 4 + 1, pid_base + rank, rank % 4, rank, size, rank % 4 + 1);
}

/// What a verdict blames. `cause` is the sub-domain, or the domain where there is none.
struct Blamed {
  std::string cause;
  std::string host;
  std::optional<int> rank;

  bool operator==(const Blamed&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Blamed& blamed) {
    out << blamed.cause << (blamed.host.empty() ? "" : " on " + blamed.host);
    return blamed.rank ? out << ", rank " << *blamed.rank : out;
  }
};

inline Blamed blame_in(const Files& files, const bundle::Overrides& overrides = {}) {
  const Verdict verdict = analyse_texts(files, overrides).verdict;
  const extract::Place& place = verdict.root_cause.place;
  return {verdict.sub_domain.empty() ? verdict.domain : verdict.sub_domain, place.host,
          place.rank ? std::optional<int>(base::number(*place.rank)) : std::nullopt};
}

inline std::string summary_in(const Files& files) { return analyse_texts(files).verdict.summary; }

}  // namespace gpuforensics::attribute
