#include "collect/processes/process_table.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

/// "PID (NAME) STATE PARENT …", where NAME can hold anything. See proc(5).
void read_process_stat(std::string_view stat, double uptime, NodeProcess& process) {
  constexpr std::size_t start_field = 19;   // counted from STATE
  constexpr double ticks_per_second = 100;  // on x86-64 and Arm, whatever the kernel's own rate
  const std::size_t open = stat.find('(');
  const std::size_t close = stat.rfind(')');
  if (close == std::string_view::npos || close < open) return;
  const auto fields = base::words(stat.substr(close + 1));
  if (fields.size() <= start_field) return;
  process.name = stat.substr(open + 1, close - open - 1);
  process.parent = base::parse_int(fields[1]).value_or(0);
  const double started = base::parse_double(fields[start_field]).value_or(0) / ticks_per_second;
  process.age = base::from_seconds(std::max(0.0, uptime - started));
}

/// "l-wx------ 1 0 0 64 Mar 4 02:10 PID/fd/1 -> TARGET"
void read_descriptor_link(std::string_view line, ProcessTable& table) {
  constexpr std::string_view arrow = " -> ";
  const std::size_t at = line.find(arrow);
  if (at == std::string_view::npos) return;
  const auto words = base::words(line.substr(0, at));
  const auto path = base::split(words.back(), '/');
  const auto pid = base::parse_int(path.front());
  const std::int64_t number = base::parse_int(path.back()).value_or(-1);
  if (!pid || number < 0 || number > 2) return;
  table.processes[*pid].streams.at(static_cast<std::size_t>(number)) = {
      std::string(line.substr(at + arrow.size())), line[1] == 'r', line[2] == 'w'};
}

}  // namespace

std::vector<const NodeProcess*> ProcessTable::ancestors_of(const NodeProcess& process) const {
  // Pids are reused while the list is made, so the parents can form a circle.
  constexpr std::size_t most_generations = 64;
  std::vector<const NodeProcess*> ancestors;
  const NodeProcess* parent = base::lookup(processes, process.parent);
  for (; parent != nullptr && ancestors.size() < most_generations;
       parent = base::lookup(processes, parent->parent))
    ancestors.push_back(parent);
  return ancestors;
}

ProcessTable parse_process_table(std::string_view listing) {
  ProcessTable table;
  double uptime = 0;
  for (const std::string_view line : base::lines(listing)) {
    const auto words = base::words(line);
    if (words.size() > 1 && words[0] == "self") table.self = base::parse_int(words[1]).value_or(0);
    if (words.size() > 1 && words[0] == "uptime") uptime = base::parse_double(words[1]).value_or(0);
    if (base::starts_with_any(line, {"lr", "l-"})) read_descriptor_link(line, table);

    const std::size_t slash = line.find('/');
    const std::size_t colon = line.find(':');
    const auto pid = base::parse_int(line.substr(0, slash));
    if (!pid || colon == std::string_view::npos || colon < slash) continue;
    NodeProcess& process = table.processes[*pid];
    const std::string_view key = line.substr(slash + 1, colon - slash - 1);
    const std::string_view value = line.substr(colon + 1);
    const std::size_t equals = value.find('=');
    if (key == "stat") read_process_stat(value, uptime, process);
    if (key == "status" && words.size() > 1) process.uid = base::parse_int(words[1]).value_or(-1);
    if (key == "trait") process.traits.emplace(value);
    if (key == "variable" && equals != std::string_view::npos && equals + 1 < value.size())
      process.variables.emplace(value.substr(0, equals), value.substr(equals + 1));
  }
  std::erase_if(table.processes, [](const auto& entry) { return entry.second.name.empty(); });
  for (auto& [pid, process] : table.processes) process.pid = pid;
  return table;
}

std::string_view value_of(const ProcessVariables& variables, std::string_view name) {
  const std::string* value = base::lookup(variables, name);
  return value != nullptr ? std::string_view(*value) : std::string_view();
}

}  // namespace gpuforensics::collect
