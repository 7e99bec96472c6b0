#include "incident/time/clock_skew.hpp"

#include <tuple>

#include "base/collections.hpp"

namespace gpuforensics::incident {
namespace {

struct StampedOccasion {
  base::Time time;
  bool zoneless = false;
};

/// Attempt, whether it is a step or a collective, and its number.
using Occasion = std::tuple<int, bool, std::int64_t>;
using StampsByOccasion = std::map<Occasion, std::map<std::string, StampedOccasion>>;

template <typename Read>
StampsByOccasion stamps_by_occasion(const Evidences& evidences, const Read& read) {
  StampsByOccasion stamps;
  const auto add = [&](const Occasion& occasion, const std::string& host, const base::Stamp& stamp,
                       base::Duration earlier) {
    if (host.empty() || stamp.kind < base::Stamp::Kind::zoneless) return;
    auto& hosts = stamps[occasion];
    if (!hosts.contains(host))
      hosts[host] = {*read(host, stamp) - earlier, stamp.kind == base::Stamp::Kind::zoneless};
  };
  for (const Evidence& evidence : evidences) {
    const auto& writers = evidence.findings.log.writers;
    for (std::size_t i = 0; i < evidence.writer_attempts.size(); ++i) {
      for (const extract::ProgressPoint& step : writers[i].steps) {
        if (writers[i].place.rank)
          add({evidence.writer_attempts[i], true, step.step}, writers[i].place.host, step.stamp, {});
      }
    }
    for (const PlacedEvent& event : evidence.events) {
      const auto sequence = event.fields.number("sequence");
      const auto waited = event.fields.number("waited_ms");
      if (!sequence || !waited) continue;
      add({event.attempt.value_or(0), false, *sequence}, event.place.host, event.stamp,
          base::from_seconds(static_cast<double>(*waited) / 1000));
    }
  }
  return stamps;
}

}  // namespace

std::map<std::string, ClockLead> clock_leads(
    const Evidences& evidences,
    const std::function<std::optional<base::Time>(const std::string&, const base::Stamp&)>& read,
    const std::function<bool(const std::string&)>& is_trusted) {
  std::map<std::string, std::vector<base::Duration>> differences;
  std::map<std::string, ClockLead> leads;
  // Steps sort after collectives, and are the better clock: a host that has both ends up with "steps".
  for (const auto& [occasion, hosts] : stamps_by_occasion(evidences, read)) {
    if (hosts.size() < 2) continue;
    std::vector<base::Time> all;
    std::vector<base::Time> trusted;
    for (const auto& [host, sighting] : hosts) {
      all.push_back(sighting.time);
      if (is_trusted(host)) trusted.push_back(sighting.time);
    }
    const base::Time reference = base::median(trusted.empty() ? all : trusted);
    for (const auto& [host, sighting] : hosts) {
      differences[host].push_back(sighting.time - reference);
      leads[host] = {.when = reference,
                     .zoneless = sighting.zoneless,
                     .basis = std::get<bool>(occasion) ? "steps that all ranks log"
                                                       : "the collective that all ranks entered"};
    }
  }
  for (auto& [host, samples] : differences) {
    ClockLead& lead = leads[host];
    lead.amount = base::median(samples);
    lead.samples = samples.size();
    for (base::Duration& sample : samples) sample = std::chrono::abs(sample - lead.amount);
    lead.spread = base::median(samples);
  }
  return leads;
}

}  // namespace gpuforensics::incident
