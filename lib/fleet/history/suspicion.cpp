#include "fleet/history/suspicion.hpp"

#include <algorithm>
#include <map>

#include "base/collections.hpp"

namespace gpuforensics::fleet {
namespace {

constexpr std::uint64_t times_to_be_a_pattern = 3;
constexpr double times_above_chance = 2;
/// The chance of being named at random in a job whose hosts are not all known. It is that of a job of two
/// hosts, so such a job counts little against a host.
constexpr double chance_in_an_unknown_job = 0.5;

}  // namespace

bool Suspect::keeps_turning_up() const {
  return named >= times_to_be_a_pattern && static_cast<double>(named) >= times_above_chance * by_chance;
}

std::vector<Suspect> find_suspects(const std::vector<IncidentRecord>& records) {
  std::map<std::string, Suspect> by_host;
  for (const IncidentRecord& record : records) {
    if (!record.suspect.empty())
      ++by_host.try_emplace(record.suspect, Suspect{record.suspect}).first->second.named;
  }
  for (const IncidentRecord& record : records) {
    if (!record.suspect.empty() && !base::has(record.hosts, record.suspect)) {
      ++by_host.at(record.suspect).jobs;
      by_host.at(record.suspect).by_chance += chance_in_an_unknown_job;
    }
    for (const std::string& host : record.hosts) {
      Suspect* suspect = base::lookup(by_host, host);
      if (suspect == nullptr) continue;
      ++suspect->jobs;
      if (!record.suspect.empty()) suspect->by_chance += 1 / static_cast<double>(record.hosts.size());
    }
  }
  std::vector<Suspect> suspects;
  suspects.reserve(by_host.size());
  for (auto& [host, suspect] : by_host) suspects.push_back(std::move(suspect));
  const auto excess = [](const Suspect& suspect) {
    return static_cast<double>(suspect.named) - suspect.by_chance;
  };
  std::stable_sort(suspects.begin(), suspects.end(),
                   [&](const Suspect& a, const Suspect& b) { return excess(a) > excess(b); });
  return suspects;
}

}  // namespace gpuforensics::fleet
