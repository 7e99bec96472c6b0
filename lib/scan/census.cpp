#include "scan/census.hpp"

#include <algorithm>
#include <cstring>

namespace gpuforensics::scan {
namespace {

using NarrowLanes = signed char __attribute__((vector_size(16)));

/// Each lane has a byte-wide counter, which is emptied before it can overflow.
template <typename Lanes>
[[gnu::always_inline]] inline Census census_in(std::string_view text) {
  constexpr std::size_t lanes = sizeof(Lanes);
  Census census;
  while (text.size() >= 2 * lanes) {
    const std::size_t rounds = std::min<std::size_t>(text.size() / (2 * lanes), 63);
    Lanes counts{};
    Lanes controls{};
    for (std::size_t round = 0; round < rounds; ++round) {
      Lanes first;
      Lanes second;
      std::memcpy(&first, text.data() + 2 * round * lanes, lanes);
      std::memcpy(&second, text.data() + (2 * round + 1) * lanes, lanes);
      counts -= (first == '\n') + (second == '\n');
      controls |= (first == '\0') | (first == '\x1b') | (second == '\0') | (second == '\x1b');
    }
    unsigned sum = 0;
    unsigned char any = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      sum += static_cast<unsigned char>(counts[lane]);
      any |= static_cast<unsigned char>(controls[lane]);
    }
    census.line_feeds += sum;
    census.has_controls |= any != 0;
    text.remove_prefix(2 * rounds * lanes);
  }
  for (const char c : text) {
    census.line_feeds += c == '\n' ? 1 : 0;
    census.has_controls |= c == '\0' || c == '\x1b';
  }
  return census;
}

#ifdef __x86_64__
using WideLanes = signed char __attribute__((vector_size(32)));

[[gnu::target("avx2")]] Census census_with_avx2(std::string_view text) { return census_in<WideLanes>(text); }
#endif

}  // namespace

Census take_census(std::string_view text) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return census_with_avx2(text);
#endif
  return census_in<NarrowLanes>(text);
}

std::uint64_t count_line_feeds(std::string_view text) {
  constexpr std::size_t worth_the_setup = 512;
  if (text.size() >= worth_the_setup) return take_census(text).line_feeds;
  std::uint64_t total = 0;
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++total;
  return total;
}

}  // namespace gpuforensics::scan
