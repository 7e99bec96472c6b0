#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::base {

/// More names than nearly any cluster has nodes.
constexpr std::uint64_t long_hostlist = 16'384;

/// Expands one of the many host lists that a file can hold. A few bytes can name `most` hosts, so the long
/// lists share an allowance of a few times that. `used` is how many names the earlier long ones had, and is
/// raised by this one's. Throws as `expand_hostlist` does, and past the allowance.
std::vector<std::string> expand_one_of_many(std::string_view list, std::uint64_t most, std::uint64_t& used);

}  // namespace gpuforensics::base
