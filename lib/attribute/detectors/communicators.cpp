#include "attribute/detectors/communicators.hpp"

#include <fmt/core.h>

#include <map>

#include "attribute/detectors/log_detectors.hpp"
#include "base/collections.hpp"
#include "base/hash_map.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// The communicator's id, which is the same on every member. Its pointer differs from process to process.
std::string communicator_of(const incident::PlacedEvent& init, const incident::Attempt& attempt) {
  if (init.fields.has("comm_id")) return std::string(init.fields.get("comm_id"));
  return !init.fields.has("parent") && init.fields.number("comm_size") == attempt.world_size ? "world" : "";
}

struct CommunicatorSetup {
  const incident::PlacedEvent* first = nullptr;
  base::HashSet<std::int64_t> started;
  bool completed = false;
};

}  // namespace

CommunicatorIds::CommunicatorIds(const DetectorInput& input) {
  for (const incident::PlacedEvent* event : input.events) {
    if (class_of(*event) != "communicator" || !event->place.rank) continue;
    const extract::Fields& fields = event->fields;
    std::string id = communicator_of(*event, *input.attempt);
    // From NCCL 2.23 a split has no id. Its members share their parent, its count of splits, and a colour.
    if (const std::string parent = find(*event->place.rank, fields.get("parent"));
        id.empty() && !parent.empty() && fields.has("split"))
      id = fmt::format("{}/{}.{}", parent, fields.get("split"), fields.get("colour"));
    ids_[{*event->place.rank, fields.get("comm")}] = std::move(id);
  }
}

std::string CommunicatorIds::find(base::Rank rank, std::string_view pointer) const {
  const std::string* id = base::lookup(ids_, std::pair(rank, pointer));
  return id != nullptr ? *id : "";
}

void detect_unfinished_init(const DetectorInput& input, Events& found) {
  const incident::Attempt& attempt = *input.attempt;
  if (!attempt.steps.empty()) return;
  std::map<std::string, CommunicatorSetup> formations;
  for (const incident::PlacedEvent* event : input.events) {
    if (class_of(*event) != "communicator" || !event->fields.has("comm_id")) continue;
    CommunicatorSetup& formation = formations[communicator_of(*event, attempt)];
    if (formation.first == nullptr) formation.first = event;
    formation.started.insert(event->fields.number("group_rank").value_or(0));
    formation.completed |= event->fields.get("stage") == "COMPLETE";
  }
  for (const auto& [id, formation] : formations) {
    if (formation.completed) continue;
    const std::int64_t size = formation.first->fields.number("comm_size").value_or(0);
    incident::PlacedEvent event = derived_from(*formation.first, "nccl.init_unfinished");
    event.fields.set("joined", std::to_string(formation.started.size()));
    event.fields.set("comm_size", std::to_string(size));
    std::vector<const incident::RankInfo*> missing;
    for (const auto& [rank, info] : attempt.ranks) {
      if (size == attempt.world_size && !formation.started.contains(base::number(rank)))
        missing.push_back(&info);
    }
    if (missing.size() == 1 && missing.front()->has_log) {
      event.kind = "nccl.init_missing_rank";
      event.place = missing.front()->place;
      event.support = {missing.front()->last_line};
    }
    found.push_back(std::move(event));
    return;
  }
}

}  // namespace gpuforensics::attribute::detectors
