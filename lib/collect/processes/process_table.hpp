#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace gpuforensics::collect {

using Pid = std::int64_t;
using ProcessVariables = std::map<std::string, std::string, std::less<>>;

/// One of a process's standard streams.
struct Descriptor {
  /// As /proc names it: a path, "pipe:[123]" or "socket:[123]". Empty if the login may not see it.
  std::string target;
  bool reads = false;
  bool writes = false;
};

struct NodeProcess {
  Pid pid = 0;
  Pid parent = 0;
  std::int64_t uid = -1;
  std::string name;
  base::Duration age{};
  /// stdin, stdout and stderr.
  std::array<Descriptor, 3> streams;
  /// Only those that tell of its rank and its job, as they were when it started.
  ProcessVariables variables;
  /// Libraries that it has loaded, names of its threads and words of its command: see `list_processes`.
  std::set<std::string, std::less<>> traits;
};

/// The processes of one node, as `list_processes` in matrices/collect/queries.sh prints them.
struct ProcessTable {
  std::map<Pid, NodeProcess> processes;
  /// The process that made the list.
  Pid self = 0;

  /// Its parent first.
  std::vector<const NodeProcess*> ancestors_of(const NodeProcess& process) const;
};

/// Lines that make no sense are passed over: a process can end, or lie about its name, while it is listed.
ProcessTable parse_process_table(std::string_view listing);

/// The value of a variable, or "".
std::string_view value_of(const ProcessVariables& variables, std::string_view name);

}  // namespace gpuforensics::collect
