#include "attribute/graph/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "attribute/graph/chain.hpp"
#include "attribute/graph/judged_event_index.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/original_lines.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

using Outcome = Effect::Outcome;

/// Only this many related events, the strongest, are tried for each event. Otherwise a fault on every rank
/// would take quadratic time.
constexpr std::size_t most_partners_tried = 256;

class Reader {
 public:
  Reader(const Ruleset& ruleset, const JobRelevance& reach) : ruleset_(ruleset), reach_(reach) {}

  std::string field(const JudgedEvent& item, std::string_view name) const {
    std::string value = item.get(name);
    if (!value.empty()) return value;
    if (name == computed("domain")) {
      const Cause* cause = base::lookup(ruleset_.causes, item.stored("cause"));
      return cause != nullptr ? cause->domain : "";
    }
    return reach_.field(item, name).value_or("");
  }

  std::string place_in_file(const extract::Citation& citation) const {
    return fmt::format("{}:{}", citation.file, incident::original_line(reach_.incident(), citation));
  }

 private:
  const Ruleset& ruleset_;
  const JobRelevance& reach_;
};

bool is_in_order(const Relation& relation, const JudgedEvent& item, const JudgedEvent& other) {
  // `within` does not apply to a state, whose time says only when somebody looked, or to a fault that
  // persists.
  const bool has_no_moment = relation.explains && (item.is_state() || other.stored("persists") == "true");
  if (relation.within && !has_no_moment) {
    // The gap is measured from one event's last repeat to the other's onset, which for a timeout is when the
    // wait began.
    const auto apart = [&](const JudgedEvent& a, const JudgedEvent& b) {
      return incident::before(a.event->last_time, incident::onset_of(*b.event), *relation.within);
    };
    if (apart(item, other) || apart(other, item)) return false;
  }
  switch (relation.order) {
    case Relation::Order::before:
      return precedes(other, item) && !(relation.explains && other.is_state());
    case Relation::Order::ended_before:
      return precedes(other, item) && other.ended_its_process();
    case Relation::Order::not_after:
      return !precedes(item, other);
    case Relation::Order::after:
      return precedes(item, other);
    case Relation::Order::not_before:
      return !precedes(other, item);
    case Relation::Order::any:
      break;
  }
  return true;
}

/// The live items that can be a relation's other event, indexed by what they must share.
class RelatedEvents {
 public:
  RelatedEvents(const Relation& relation, const Reader& reader, const JudgedEventIndex& items)
      : relation_(relation), reader_(reader), must_differ_in_kind_(base::has(relation.different, "kind")) {
    for (JudgedEvent* item : items.select(relation.where)) {
      const std::optional<std::string> key = shared_key(*item);
      if (!key || (item->level != extract::Level::none && item->level < relation.at_least)) continue;
      Bucket& bucket = buckets_[*key];
      bucket.all.push_back(item);
      if (!relation.compatible.empty()) bucket.by_first_compatible[first_compatible(*item)].push_back(item);
    }
    for (auto& [key, bucket] : buckets_) {
      keep_highest_ranked(bucket.all, most_partners_tried);
      for (auto& [value, alike] : bucket.by_first_compatible) keep_highest_ranked(alike, most_partners_tried);
    }
  }

  JudgedEvent* find(const JudgedEvent& item) const {
    const std::optional<std::string> key = buckets_.empty() ? std::nullopt : shared_key(item);
    const Bucket* bucket = key ? base::lookup(buckets_, *key) : nullptr;
    if (bucket == nullptr) return nullptr;
    const std::string value = first_compatible(item);
    if (value.empty()) return find_in(&bucket->all, item);
    JudgedEvent* exact = find_in(base::lookup(bucket->by_first_compatible, value), item);
    return exact != nullptr ? exact : find_in(base::lookup(bucket->by_first_compatible, std::string()), item);
  }

 private:
  struct Bucket {
    std::vector<JudgedEvent*> all;
    std::unordered_map<std::string, std::vector<JudgedEvent*>> by_first_compatible;
  };

  std::optional<std::string> shared_key(const JudgedEvent& item) const {
    std::string key;
    for (const std::string& name : relation_.same) {
      const std::string value = reader_.field(item, name);
      if (value.empty()) return std::nullopt;
      key.append(value).append("\n");
    }
    return key;
  }

  std::string first_compatible(const JudgedEvent& item) const {
    return relation_.compatible.empty() ? "" : reader_.field(item, relation_.compatible.front());
  }

  JudgedEvent* find_in(const std::vector<JudgedEvent*>* candidates, const JudgedEvent& item) const {
    if (candidates == nullptr) return nullptr;
    for (JudgedEvent* candidate : *candidates) {
      JudgedEvent& other = *candidate;
      // Where every rank has the same error, this rules out all candidates without reading a field.
      if (must_differ_in_kind_ && other.kind == item.kind) continue;
      if (relation_.stronger && !outranks(other, item)) break;
      if (&other != &item && other.is_live() && is_in_order(relation_, item, other) &&
          fields_fit(item, other) && (!relation_.explains || may_explain(other, item)))
        return &other;
    }
    return nullptr;
  }

  bool fields_fit(const JudgedEvent& item, const JudgedEvent& other) const {
    const auto differ = [&](const std::string& name) {
      const std::string own = reader_.field(item, name);
      if (own.empty()) return false;
      const std::string theirs = reader_.field(other, name);
      return !theirs.empty() && own != theirs;
    };
    return std::none_of(relation_.compatible.begin(), relation_.compatible.end(), differ) &&
           std::all_of(relation_.different.begin(), relation_.different.end(), differ);
  }

  const Relation& relation_;
  const Reader& reader_;
  bool must_differ_in_kind_;
  std::unordered_map<std::string, Bucket> buckets_;
};

/// Gives a cause the host and rank of the events that locate it, as far as all of those agree.
void locate(JudgedEvent& cause, const std::vector<const JudgedEvent*>& witnesses) {
  const auto agreed = [&](auto member) {
    auto value = extract::Place{}.*member;
    auto unknown = value;
    for (const JudgedEvent* witness : witnesses) {
      if (witness->place.*member == unknown) continue;
      if (value != unknown && value != witness->place.*member) return unknown;
      value = witness->place.*member;
    }
    return value;
  };
  extract::Place& place = cause.place;
  if (place.host.empty()) place.host = agreed(&extract::Place::host);
  if (!place.rank && (cause.kind->on_node || cause.event->count == 1))
    place.rank = agreed(&extract::Place::rank);
  if (!place.rank && !place.local_rank) place.local_rank = agreed(&extract::Place::local_rank);
  const bool witnesses_are_devices =
      std::all_of(witnesses.begin(), witnesses.end(), [](const JudgedEvent* w) { return w->kind->on_node; });
  if (!place.pci && cause.kind->on_node && witnesses_are_devices) place.pci = agreed(&extract::Place::pci);
}

class RuleRun {
 public:
  RuleRun(const Rule& rule, const Ruleset& ruleset, const Reader& reader)
      : rule_(rule), ruleset_(ruleset), reader_(reader) {}

  std::optional<Firing> run(JudgedEventIndex& items) {
    const std::vector<JudgedEvent*> subjects = items.select(rule_.when);
    if (subjects.empty()) return std::nullopt;
    std::optional<RelatedEvents> given;
    if (rule_.given) given.emplace(*rule_.given, reader_, items);
    std::vector<RelatedEvents> unless;
    unless.reserve(rule_.unless.size());
    for (const Relation& relation : rule_.unless) unless.emplace_back(relation, reader_, items);

    for (JudgedEvent* item : subjects) {
      if (given && rule_.given.value().explains && cause_of(*item) != nullptr) continue;
      JudgedEvent* other = given ? given->find(*item) : nullptr;
      const bool is_excepted = std::any_of(unless.begin(), unless.end(),
                                           [&](const RelatedEvents& p) { return p.find(*item) != nullptr; });
      if ((other == nullptr && given) || is_excepted) continue;
      apply(*item, other);
      items.note_change(*item);
    }
    for (const auto& [cause, witnesses] : located_) locate(*cause, witnesses);
    return firing_;
  }

 private:
  void apply(JudgedEvent& item, JudgedEvent* other) {
    std::vector<std::string> changes;
    const bool was_fault = item.role == extract::Role::fault;
    decode(item, other, changes);
    if (rule_.effect.outcome == Outcome::promote) item.role = extract::Role::fault;
    if (!changes.empty() || rule_.effect.outcome == Outcome::promote) item.settle(ruleset_);
    switch (rule_.effect.outcome) {
      case Outcome::unchanged:
        if (changes.empty()) return;
        break;
      case Outcome::dismiss:
        item.state = JudgedEvent::State::dismissed;
        changes.emplace_back("dismissed it");
        break;
      case Outcome::demote:
        item.role = extract::Role::symptom;
        if (other != nullptr && !other->follows_from(item)) item.explained_by = other;
        changes.push_back("made it a symptom" + (other != nullptr ? " of " + line_of(*other) : ""));
        break;
      case Outcome::promote:
        item.explained_by = nullptr;
        changes.emplace_back("made it a fault");
        break;
      case Outcome::sideline:
        item.is_bystander = true;
        changes.emplace_back("kept it as a fault that did not end the job");
        break;
      case Outcome::merge:
        // The parser lets only a rule with `given` merge, and such a rule fires only with another event.
        if (other == nullptr) return;
        item.state = JudgedEvent::State::merged;
        if (other->follows_from(item)) other->explained_by = item.explained_by;
        item.explained_by = other;
        other->merged.push_back(&item);
        base::append(other->merged, std::exchange(item.merged, {}));
        changes.push_back("merged it into " + line_of(*other));
        break;
    }
    const bool locates = rule_.effect.locates && (was_fault || !rule_.given.value().explains);
    if (rule_.effect.outcome == Outcome::merge || locates) located_[other].push_back(&item);
    item.rule = &rule_;
    if (!firing_) {
      firing_ = {std::string(name_of(rule_.stage)), rule_.id, rule_.why,
                 base::join(changes, ", "),         0,        item.event->citation};
    }
    firing_->count += item.event->count;
  }

  void decode(JudgedEvent& item, const JudgedEvent* other, std::vector<std::string>& changes) const {
    const auto set = [&](const std::string& name, const std::string& value) {
      if ((name == "weight" ? std::string(item.stored(name)) : item.get(name)) == value) return;
      item.set(name, value);
      changes.push_back(name == "says"  ? "reworded it"
                        : value.empty() ? "cleared " + name
                                        : fmt::format("set {} to {}", name, value));
    };
    for (const Effect::Bits& bits : rule_.effect.bits) {
      const auto word = base::parse_int(reader_.field(item, bits.from));
      if (word)
        set(bits.field, fmt::format("0x{:02x}", static_cast<std::uint64_t>(*word) >> bits.shift & bits.mask));
    }
    if (const Table* table = base::lookup(ruleset_.tables, rule_.effect.lookup)) {
      std::string key;
      for (const std::string& name : table->key_fields)
        key += (key.empty() ? "" : " ") + reader_.field(item, name);
      const std::vector<std::string>* row = base::lookup(table->rows, key);
      for (std::size_t i = 0; row != nullptr && i < row->size(); ++i) {
        if (!(*row)[i].empty()) set(table->columns[i], (*row)[i]);
      }
    }
    for (const auto& [name, text] : rule_.effect.set) {
      // A sentence is filled in last, when every field has its final value.
      set(name, name == "says" ? text : incident::fill_template(text, [&](std::string_view field) {
            if (!field.starts_with("other.")) return reader_.field(item, field);
            return other != nullptr ? reader_.field(*other, field.substr(6)) : std::string();
          }));
    }
  }

  std::string line_of(const JudgedEvent& item) const { return reader_.place_in_file(item.event->citation); }

  const Rule& rule_;
  const Ruleset& ruleset_;
  const Reader& reader_;
  std::map<JudgedEvent*, std::vector<const JudgedEvent*>> located_;
  std::optional<Firing> firing_;
};

}  // namespace

std::vector<Firing> run_rules(const Ruleset& ruleset, const JobRelevance& reach,
                              std::vector<JudgedEvent>& items) {
  const Reader reader(ruleset, reach);
  JudgedEventIndex index(
      items, [&reader](const JudgedEvent& item, std::string_view name) { return reader.field(item, name); });
  std::vector<Firing> firings;
  for (const Rule& rule : ruleset.rules) {
    if (auto firing = RuleRun(rule, ruleset, reader).run(index)) firings.push_back(std::move(*firing));
  }
  return firings;
}

}  // namespace gpuforensics::attribute
