#include "scan/byte_counts.hpp"

#include <algorithm>
#include <cstring>

namespace gpuforensics::scan {
namespace {

using NarrowLanes = signed char __attribute__((vector_size(16)));

/// Each lane has a byte-wide counter, which is emptied before it can overflow.
template <typename Lanes>
[[gnu::always_inline]] inline ByteCounts count_in(std::string_view text) {
  constexpr std::size_t lanes = sizeof(Lanes);
  ByteCounts counts;
  while (text.size() >= 2 * lanes) {
    const std::size_t rounds = std::min<std::size_t>(text.size() / (2 * lanes), 63);
    Lanes per_lane{};
    Lanes controls{};
    for (std::size_t round = 0; round < rounds; ++round) {
      Lanes first;
      Lanes second;
      std::memcpy(&first, text.data() + 2 * round * lanes, lanes);
      std::memcpy(&second, text.data() + (2 * round + 1) * lanes, lanes);
      per_lane -= (first == '\n') + (second == '\n');
      controls |= (first == '\0') | (first == '\x1b') | (second == '\0') | (second == '\x1b');
    }
    unsigned sum = 0;
    unsigned char any = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      sum += static_cast<unsigned char>(per_lane[lane]);
      any |= static_cast<unsigned char>(controls[lane]);
    }
    counts.line_feeds += sum;
    counts.has_controls |= any != 0;
    text.remove_prefix(2 * rounds * lanes);
  }
  for (const char c : text) {
    counts.line_feeds += c == '\n' ? 1 : 0;
    counts.has_controls |= c == '\0' || c == '\x1b';
  }
  return counts;
}

#ifdef __x86_64__
using WideLanes = signed char __attribute__((vector_size(32)));

[[gnu::target("avx2")]] ByteCounts count_with_avx2(std::string_view text) {
  return count_in<WideLanes>(text);
}
#endif

}  // namespace

ByteCounts count_bytes(std::string_view text) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return count_with_avx2(text);
#endif
  return count_in<NarrowLanes>(text);
}

std::uint64_t count_line_feeds(std::string_view text) {
  constexpr std::size_t worth_the_setup = 512;
  if (text.size() >= worth_the_setup) return count_bytes(text).line_feeds;
  std::uint64_t total = 0;
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++total;
  return total;
}

}  // namespace gpuforensics::scan
