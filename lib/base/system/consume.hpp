#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace gpuforensics::base {

/// Gives the system back the whole pages between `begin` and `end`, which must hold no object.
inline void return_pages(void* begin, void* end) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  auto size = static_cast<std::size_t>(static_cast<char*>(end) - static_cast<char*>(begin));
  if (std::align(page, page, begin, size) != nullptr) ::madvise(begin, size / page * page, MADV_DONTNEED);
}

/// Hands each of `values` to `take`, in order. A large vector's memory goes back to the system as it empties,
/// so that moving its contents elsewhere does not need room for both.
template <typename T, typename Take>
void consume(std::vector<T> values, Take take) {
  constexpr std::size_t batch = 1024;
  std::ranges::reverse(values);
  for (std::size_t taken = 1; !values.empty(); ++taken) {
    take(std::move(values.back()));
    values.pop_back();
    if (taken % batch == 0)
      return_pages(values.data() + values.size(), values.data() + values.size() + batch);
  }
}

}  // namespace gpuforensics::base
