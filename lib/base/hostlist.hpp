#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"

namespace gpuforensics::base {

/// Expands Slurm's notation, "gpu[008-011,020],rack[0-1]_n[1-4]", in its own order and without repeats.
/// Throws if it is malformed or names more than `most` hosts.
std::vector<std::string> expand_hostlist(std::string_view list, std::uint64_t most = Limits{}.hosts);

/// How many names it has, with any repeats. It throws likewise, and costs only as much as `list` is long.
std::uint64_t count_hostlist(std::string_view list, std::uint64_t most = Limits{}.hosts);

/// More names than nearly any cluster has nodes.
constexpr std::uint64_t long_hostlist = 16'384;

/// Expands one of the many host lists that a file can hold. A few bytes can name `most` hosts, so the long
/// lists share an allowance of a few times that. `used` is how many names the earlier long ones had, and is
/// raised by this one's. Throws as `expand_hostlist` does, and past the allowance.
std::vector<std::string> expand_one_of_many(std::string_view list, std::uint64_t most, std::uint64_t& used);

/// The inverse of `expand_hostlist`, sorted: "gpu[008-011,020]".
std::string format_hostlist(std::vector<std::string> hosts);

bool is_ip_address(std::string_view text);

/// The name by which logs are joined: without its DNS domain. An address stays whole.
std::string short_host(std::string_view name);

}  // namespace gpuforensics::base
