#include "simulator/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"

namespace gpuforensics::simulator {

std::uint64_t draw(std::uint64_t seed, std::string_view purpose, std::uint64_t index) {
  const auto mix = [](std::uint64_t value) {  // SplitMix64
    value += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  };
  std::uint64_t state = mix(seed);
  for (const char c : purpose) state = state * 131 + static_cast<unsigned char>(c);
  return mix(mix(state) + index);
}

Run::Run(const Scenario& wanted, Output& files, int number)
    : scenario(wanted),
      output(files),
      attempt(number),
      culprit(wanted.culprit.value_or(static_cast<int>(pick("culprit", 0, wanted.ranks)))) {}

std::int64_t Run::pick(std::string_view purpose, std::int64_t index, std::int64_t bound) const {
  return static_cast<std::int64_t>(draw(scenario.seed, purpose, index) % bound);
}

std::vector<int> Run::ranks_on(int node) const {
  std::vector<int> ranks;
  for (int rank = node * scenario.gpus_per_node; rank < scenario.ranks && node_of(rank) == node; ++rank)
    ranks.push_back(rank);
  return ranks;
}

bool Run::shares_group_with_culprit(int rank) const {
  return scenario.group_size > 0 && rank / scenario.group_size == culprit / scenario.group_size;
}

int Run::machine(int node) const { return (attempt > 0 && node == culprit_node() ? nodes() : node) + 1; }

std::string Run::host(int node) const {
  return fmt::format("node-{:0{}}", machine(node), nodes() < 99 ? 2 : 6);
}

std::string Run::address(int node) const {
  const int number = machine(node);
  return fmt::format("10.{}.{}.{}", 20 + number / 40'000, number / 200 % 200, number % 200 + 10);
}

int Run::pid(int rank) const {
  return 4000 + static_cast<int>(pick("pid", node_of(rank), 20'000)) + attempt * 30'000 + local_rank(rank);
}

std::string Run::pci(int rank) const {
  static constexpr std::array buses = {0x19, 0x3b, 0x4c, 0x5d, 0x9b, 0xbb, 0xcb, 0xdb};
  return fmt::format("0000:{:02x}:00", buses.at(local_rank(rank)));
}

std::string Run::uuid(int rank) const {
  const std::string hex =
      fmt::format("{:016x}{:016x}", draw(scenario.seed, "uuid", rank), draw(scenario.seed, "uuid2", rank));
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4),
                     hex.substr(16, 4), hex.substr(20));
}

std::string Run::nic(int rank) const { return fmt::format("mlx5_{}", local_rank(rank) / 2); }

Duration Run::skew(int node) const {
  if (node < 0 || scenario.skew_ms == 0) return {};
  return milliseconds(pick("skew", machine(node), 2 * std::int64_t{scenario.skew_ms} + 1) - scenario.skew_ms);
}

std::string Run::clock(int node, Time time, const std::string& format) const {
  const Time reading = time + skew(node) + minutes(scenario.zone_minutes);
  const auto fraction = std::chrono::duration_cast<milliseconds>(reading.time_since_epoch()).count() % 1000;
  const int zone = std::abs(scenario.zone_minutes);
  const std::string offset =
      fmt::format("{}{:02}{:02}", scenario.zone_minutes < 0 ? '-' : '+', zone / 60, zone % 60);
  return base::format_time(
      reading,
      base::replace_all(base::replace_all(format, "%f", fmt::format("{:03}", fraction)), "%z", offset));
}

std::string Run::nccl_prefix(int rank) const {
  return fmt::format("{}:{}:{} [{}] ", host(node_of(rank)), pid(rank), pid(rank) + 112, local_rank(rank));
}

std::string Run::torch_prefix(int rank, Time time, char level, std::string_view source) const {
  std::string stamp = clock(node_of(rank), time, "%m%d %H:%M:%S");
  if (stamp.front() == '0') stamp.erase(0, 1);
  return fmt::format("[rank{}]:[{}{}.{:09} {}] ", rank, level, stamp, pick(source, rank, 1'000'000'000),
                     source);
}

/// `rank` is -1 for the launcher's own lines.
std::string Run::log_of(int node, int rank) const {
  if (scenario.layout == Layout::merged || scenario.layout == Layout::bare)
    return fmt::format("slurm-{}.out", job_id);
  const std::string folder = scenario.retries > 0 ? fmt::format("logs/attempt_{}/", attempt) : "logs/";
  if (scenario.layout == Layout::per_node) return folder + host(node) + ".log";
  return rank < 0 ? folder + host(node) + ".torchrun.log" : fmt::format("{}rank-{}.log", folder, rank);
}

std::string Run::label_of(int node, int rank) const {
  std::string label;
  if (scenario.layout == Layout::merged)
    label = fmt::format("{:{}}: ", node, std::to_string(nodes() - 1).size());
  if (rank >= 0 && (scenario.layout == Layout::merged || scenario.layout == Layout::per_node)) {
    label += fmt::format("[default{}]:", local_rank(rank));
  }
  return label;
}

void Run::write(const std::string& file, std::string_view label, std::string_view lines) {
  std::string text;
  for (const std::string_view line : base::split(lines, '\n')) text.append(label).append(line) += '\n';
  output.append(file, text);
}

void Run::print(int rank, std::string_view lines) {
  write(log_of(node_of(rank), rank), label_of(node_of(rank), rank), lines);
}

void Run::rank_says(int rank, Time time, std::string lines) {
  pending_.push_back({time, log_of(node_of(rank), rank), label_of(node_of(rank), rank), std::move(lines)});
}

void Run::launcher_says(int node, Time time, std::string lines) {
  pending_.push_back({time, log_of(node, -1), label_of(node, -1), std::move(lines)});
}

void Run::slurm_says(Time time, std::string lines) {
  pending_.push_back({time, fmt::format("slurm-{}.out", job_id), "", std::move(lines)});
}

void Run::journal(int node, Time time, std::string_view lines, std::string_view program) {
  if (!scenario.node_evidence) return;
  pending_.push_back(
      {time, fmt::format("nodes/{}/journal.txt", host(node)),
       fmt::format("{} {} {}: ", clock(node, time, "%Y-%m-%dT%H:%M:%S%z"), host(node), program),
       std::string(lines)});
}

void Run::flush() {
  std::stable_sort(pending_.begin(), pending_.end(),
                   [](const Pending& a, const Pending& b) { return a.time < b.time; });
  for (const Pending& entry : pending_) write(entry.file, entry.label, entry.lines);
  pending_.clear();
}

}  // namespace gpuforensics::simulator
