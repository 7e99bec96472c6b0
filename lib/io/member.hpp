#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "base/system/threads.hpp"
#include "io/artifact.hpp"

namespace gpuforensics::bundle {

/// What may be skipped for being no evidence. Each includes the one before.
enum class Screening {
  nothing,
  binaries,    // checkpoints, core files and the like
  large_text,  // text that would be costly to read or to keep
  any_text,
};

/// A file as a folder, a bundle or an archive holds it, which may be compressed or an archive itself.
struct Member {
  Artifact artifact;
  /// Its source ends no later than this.
  std::optional<std::uint64_t> size;
  /// Where it can be opened again, if it is a file on disk.
  std::string path;
  Screening screening = Screening::large_text;
};

/// Members up to this size are held whole in memory where that lets threads work side by side.
constexpr std::uint64_t buffered_member_bytes = 16 * base::mib;

inline bool is_large(std::optional<std::uint64_t> size) { return size > buffered_member_bytes; }

/// Called from several threads at once.
using MemberSink = std::function<void(const Member&, ByteSource&)>;

enum class Purpose {
  analysis,
  /// The sink locks the bundle that it writes while it streams a large member, and meanwhile helps with the
  /// pool's tasks. None of those may be another member, so a large one always has the pool to itself.
  copying,
};

/// Calls `read` for the index of each of `sizes`, on all threads that `purpose` allows.
void for_each_file(base::ThreadPool& pool, Purpose purpose, const std::vector<std::uint64_t>& sizes,
                   const std::function<void(std::size_t)>& read);

/// Spreads the members of one stream over a pool.
class MemberDispatcher {
 public:
  /// With no pool, all work is done at once on the caller's thread.
  explicit MemberDispatcher(base::ThreadPool* pool);

  /// Is done with `source` when it returns. For a small member, `work` may run later, on a copy.
  void run(std::optional<std::uint64_t> size, ByteSource& source, std::function<void(ByteSource&)> work);
  void wait();

 private:
  std::optional<base::TaskGroup> group_;
};

}  // namespace gpuforensics::bundle
