#include <malloc.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdlib>
#include <exception>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "cli/framework/command.hpp"
#include "cli/framework/console.hpp"
#include "cli/shared/several_jobs.hpp"

namespace {

void prepare_heap() {
#ifdef __GLIBC__
  using gpuforensics::base::mib;
  // A scan allocates and frees thousands of large blocks. These settings keep that memory in the process,
  // since each block returned to the kernel would cost page faults when it is needed again.
  mallopt(M_MMAP_THRESHOLD, 8 * mib);
  mallopt(M_TRIM_THRESHOLD, 32 * mib);
  // Turns off malloc's "fast bins". They put off merging freed chunks until those have left the processor's
  // cache, which is slow for a large job.
  mallopt(M_MXFAST, 0);
  // Most runs need this much. In huge pages, where the kernel has them, it takes a dozen faults and not
  // thousands.
  constexpr std::size_t usual_heap = 24 * mib;
  constexpr std::size_t huge_page = 2 * mib;
  mallopt(M_TOP_PAD, usual_heap);
  void* const start = std::aligned_alloc(huge_page, huge_page);
  madvise(start, usual_heap, MADV_HUGEPAGE);
  std::free(start);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  using namespace gpuforensics;
  // A file size limit then fails the write, which is reported, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  prepare_heap();
  try {
    return static_cast<int>(cli::dispatch(cli::all_commands(), argc, argv));
  } catch (const attribute::SeveralJobs& several) {
    cli::report_several_jobs(several, {argv, argv + argc});
  } catch (const base::Error& error) {
    cli::report(error);
  } catch (const std::bad_alloc&) {
    cli::report({"", "out of memory", "Run it where more is free, or with fewer --threads."});
  } catch (const std::exception& error) {
    cli::report({"", std::string("internal error: ") + error.what(), "Please report it, with the command."});
  }
  return static_cast<int>(cli::Exit::cannot);
}
