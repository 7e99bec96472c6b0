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

/// The inverse, sorted: "gpu[008-011,020]".
std::string format_hostlist(std::vector<std::string> hosts);

bool is_ip_address(std::string_view text);

/// The name by which logs are joined: without its DNS domain. An address stays whole.
std::string short_host(std::string_view name);

}  // namespace gpuforensics::base
