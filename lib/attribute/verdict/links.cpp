#include "attribute/verdict/links.hpp"

#include <algorithm>
#include <unordered_map>

#include "attribute/graph/chain.hpp"
#include "base/collections.hpp"

namespace gpuforensics::attribute {
namespace {

/// More than anyone reads. The verdict's `symptoms` counts the rest.
constexpr std::size_t most_links = 60;
constexpr auto longest_link = std::chrono::minutes(2);

class LinkLister {
 public:
  LinkLister(const std::vector<JudgedEvent>& items, const Ruleset& ruleset,
             const incident::Incident& incident)
      : ruleset_(ruleset), incident_(incident) {
    for (const JudgedEvent& item : items) {
      if (item.is_live() && item.role == extract::Role::symptom) effects_[cause_of(item)].push_back(&item);
    }
  }

  void add(const EventGroup& group, std::optional<std::size_t> follows) {
    if (links_.size() >= most_links) return;
    links_.push_back({follows, group.front()->mechanism, make_finding(group, ruleset_, incident_)});
    add_effects_of(group, links_.size() - 1);
  }

  void add_effects_of(const EventGroup& causes, std::optional<std::size_t> link) {
    EventGroup effects;
    for (const JudgedEvent* cause : causes) {
      if (const EventGroup* own = base::lookup(effects_, cause)) base::append(effects, *own);
    }
    std::stable_sort(effects.begin(), effects.end(), [](const JudgedEvent* a, const JudgedEvent* b) {
      return std::pair(!a->event->time.utc(), a->event->time.utc()) <
             std::pair(!b->event->time.utc(), b->event->time.utc());
    });
    for (const EventGroup& alike : group_alike(effects)) {
      // Exits that lie minutes apart are told apart, since they have different reasons.
      auto first = alike.begin();
      for (auto item = first; item != alike.end(); ++item) {
        if (!incident::before((*first)->event->time, (*item)->event->time, longest_link)) continue;
        add({first, item}, link);
        first = item;
      }
      add({first, alike.end()}, link);
    }
  }

  std::vector<Link> take() { return std::move(links_); }

 private:
  const Ruleset& ruleset_;
  const incident::Incident& incident_;
  /// By their cause, which is null for those that nothing explains.
  std::unordered_map<const JudgedEvent*, EventGroup> effects_;
  std::vector<Link> links_;
};

}  // namespace

std::vector<Link> list_links(const std::vector<EventGroup>& faults, const std::vector<JudgedEvent>& items,
                             const Ruleset& ruleset, const incident::Incident& incident) {
  LinkLister lister(items, ruleset, incident);
  for (const EventGroup& fault : faults) lister.add(fault, std::nullopt);
  lister.add_effects_of({nullptr}, std::nullopt);
  return lister.take();
}

}  // namespace gpuforensics::attribute
