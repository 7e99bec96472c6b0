#include <fmt/core.h>

#include <map>
#include <set>

#include "base/collections.hpp"
#include "collect/processes/find_ranks.hpp"
#include "collect/processes/running_job.hpp"
#include "support/support.hpp"

namespace gpuforensics::collect {
namespace {

/// What `list_processes` prints of one process. `marks` are variables, as NAME=VALUE, and traits.
std::string listed(Pid pid, Pid parent, std::string_view marks, int uid = 4001) {
  std::string text =
      fmt::format("{0}/stat:{0} (a) b) S {1} 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 {0} 0\n", pid, parent);
  text += fmt::format("{}/status:Uid:\t{}\t0\t0\t0\n", pid, uid);
  for (const std::string_view mark : base::words(marks))
    text += fmt::format("{}/{}:{}\n", pid, base::contains(mark, "=") ? "variable" : "trait", mark);
  return text;
}

/// For each job its ranks, as pid and rank. A rank that is not known is -1.
using FoundJobs = std::set<std::map<Pid, std::int64_t>>;

FoundJobs jobs_in(const std::map<std::string, std::string>& listings) {
  std::vector<JobPart> parts;
  for (const auto& [host, listing] : listings)
    base::append(parts, find_job_parts(parse_process_table("self 999\nuptime 5000 0\n" + listing), host));
  FoundJobs found;
  for (const RunningJob& job : join_job_parts(parts)) {
    std::map<Pid, std::int64_t> ranks;
    for (const JobPart& part : job.parts) {
      for (const RankProcess& one : part.ranks) ranks[one.pid] = one.rank.value_or(-1);
    }
    found.insert(ranks);
  }
  return found;
}

FoundJobs jobs_on_node(const std::string& listing) { return jobs_in({{"n1", listing}}); }

std::string worker(int rank, std::string_view more = "python libtorch pt_nccl") {
  return fmt::format("RANK={} LOCAL_RANK={} WORLD_SIZE=4 MASTER_PORT=29500 {}", rank, rank % 2, more);
}

TEST_CASE("torchrun is no rank, though a PyTorchJob or PMIx gave it one") {
  for (const std::string given : {"RANK=0 WORLD_SIZE=2 MASTER_PORT=29500", "PMIX_RANK=0 SLURM_PROCID=0"}) {
    // Pid 1 is the container's script, and 900 a shell that somebody has opened beside it.
    const std::string around =
        listed(1, 0, given) + listed(10, 1, given + " launcher python libtorch") + listed(900, 0, given);
    CHECK(jobs_on_node(around + listed(20, 10, worker(0)) + listed(21, 10, worker(1))) ==
          FoundJobs{{{20, 0}, {21, 1}}});
    CHECK(jobs_on_node(around + listed(20, 10, worker(2, "")) + listed(21, 10, worker(3, ""))) ==
          FoundJobs{{{20, 2}, {21, 3}}});
  }
}

TEST_CASE("a rank is neither its wrapper script nor its data loaders") {
  const std::string loader = worker(0, "python libtorch");
  CHECK(jobs_on_node(listed(10, 1, "launcher") + listed(20, 10, worker(0, "")) + listed(30, 20, worker(0)) +
                     listed(5, 30, loader) + listed(41, 1, loader)) == FoundJobs{{{30, 0}}});
  CHECK(jobs_on_node(listed(20, 10, worker(0, "")) + listed(30, 20, loader) + listed(5, 30, loader)) ==
        FoundJobs{{{30, 0}}});
}

TEST_CASE("ranks that set their own variables are found by their threads") {
  const std::string rank = "python libtorch libnccl pt_nccl";
  CHECK(jobs_on_node(listed(10, 1, "python libtorch") + listed(20, 10, rank) + listed(21, 10, rank)) ==
        FoundJobs{{{20, -1}, {21, -1}}});
  CHECK(jobs_on_node(listed(10, 1, "SLURM_PROCID=1 libtorch") + listed(20, 10, "SLURM_PROCID=1 " + rank) +
                     listed(21, 10, "SLURM_PROCID=1 " + rank)) == FoundJobs{{{20, -1}, {21, -1}}});
  // Lightning's first process is rank 0, and starts the others.
  CHECK(jobs_on_node(listed(10, 1, rank) + listed(20, 10, "LOCAL_RANK=1 WORLD_SIZE=2 " + rank)) ==
        FoundJobs{{{10, 0}, {20, 1}}});
}

TEST_CASE("a notebook, an idle interpreter and a stray variable are no job") {
  CHECK(jobs_on_node(listed(10, 1, "python libnccl notebook") + listed(11, 1, "python libtorch libnccl") +
                     listed(12, 1, "RANK=7") + listed(13, 1, "SLURM_PROCID=0 python"))
            .empty());
}

TEST_CASE("two containers with the same rendezvous are two jobs") {
  CHECK(jobs_on_node(listed(10, 1, "launcher") + listed(20, 10, worker(0)) + listed(21, 10, worker(1)) +
                     listed(50, 1, "launcher") + listed(60, 50, worker(0)) + listed(61, 50, worker(1))) ==
        FoundJobs{{{20, 0}, {21, 1}}, {{60, 0}, {61, 1}}});
  CHECK(jobs_on_node(listed(20, 1, worker(0)) + listed(21, 2, worker(1), 4002)) ==
        FoundJobs{{{20, 0}}, {{21, 1}}});
}

TEST_CASE("nodes are joined by their master") {
  const auto node = [](Pid pid, int rank, const std::string& master) {
    return listed(pid, 1, worker(rank, "pt_gloo MASTER_ADDR=" + master));
  };
  CHECK(jobs_in({{"n1", node(10, 0, "localhost")}, {"n2", node(20, 1, "n1")}}) ==
        FoundJobs{{{10, 0}, {20, 1}}});
  CHECK(jobs_in({{"n1", node(10, 0, "n1")}, {"n2", node(20, 1, "n9")}}) == FoundJobs{{{10, 0}}, {{20, 1}}});
}

}  // namespace
}  // namespace gpuforensics::collect
