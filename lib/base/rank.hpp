#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::base {

// Four numberings that logs print alike and that must never be mixed.

/// The global rank.
enum class Rank : std::int32_t {};
/// A process's number on its node.
enum class LocalRank : std::int32_t {};
/// A process's number in one process group or communicator.
enum class GroupRank : std::int32_t {};
/// A Slurm task: a rank under plain srun, but a whole node under torchrun.
enum class Task : std::int32_t {};

template <typename Numbering>
constexpr std::int32_t number(Numbering value) {
  return static_cast<std::int32_t>(value);
}

/// Empty unless `value` can be a process's number.
template <typename Numbering>
constexpr std::optional<Numbering> numbered(std::optional<std::int64_t> value) {
  if (!value || *value < 0 || *value > 1'000'000'000) return std::nullopt;
  return static_cast<Numbering>(*value);
}

/// "0-18,20-31". Past `most_ranges` ranges it ends with "and N more".
std::string format_ranks(std::vector<Rank> ranks, std::size_t most_ranges = SIZE_MAX);
/// The inverse, sorted. Empty if `text` is malformed or names more than `most` ranks.
std::optional<std::vector<Rank>> parse_ranks(std::string_view text, std::uint64_t most);

}  // namespace gpuforensics::base
