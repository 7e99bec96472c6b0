#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "assess/catalogue.hpp"
#include "assess/compatibility/stack_data.hpp"
#include "assess/matrix.hpp"
#include "assess/triage.hpp"
#include "attribute/rules/condition.hpp"

namespace gpuforensics::assess {

// The entries of matrices/assess/, which gpuforensics-checks(5) describes key by key.

struct TestEntry {
  Health status = Health::fail;
  attribute::Condition when;
  std::string says;
};

struct CheckEntry {
  std::string id;
  std::string question;
  std::string title;
  std::optional<attribute::Condition> skip_node;
  /// The evidence on one node is enough, as for a setting of the job.
  bool anywhere = false;
  std::vector<std::string> needs;  // artifact types, any of them

  std::string each;                // gpu, port, interface, node or job
  std::vector<std::string> reads;  // a subject with none of these fields is not checked
  std::string value;
  std::vector<TestEntry> tests;

  std::vector<std::string> fail_on;  // kinds of event
  std::vector<std::string> warn_on;
  std::optional<attribute::Condition> blamed;
  std::vector<std::string> same;  // names that drift compares
  Health if_different = Health::fail;
  std::string constraint;  // of matrices/stack/

  std::string collect;
  std::string advice;
};

struct HeadingEntry {
  std::string id;
  std::string title;
};

struct NeedEntry {
  std::string id;
  std::string what;
  bool mandatory = true;
  std::string measure;
  std::vector<std::string> any_of;  // artifact types or components, as the measure takes them
  bool anywhere = false;
  bool multi_node = false;  // a job on one node does not need it
  std::string remedy;
  std::string command;
  bool needs_new_run = false;
  /// If set, it is needed only of a job on this vendor's GPUs.
  std::string gpu_vendor;
};

struct QuestionEntry {
  std::string id;
  std::string question;
  std::string passes_when;
  std::vector<NeedEntry> needs;
};

struct DecisionEntry {
  std::string id;
  Decision decision = Decision::collect_once_more;
  attribute::Condition when;
  std::string because;
};

struct CheckCatalogue {
  std::vector<HeadingEntry> headings;
  std::vector<CheckEntry> checks;
  std::vector<QuestionEntry> questions;
  /// The first that holds decides.
  std::vector<DecisionEntry> decisions;
  base::Duration time_bound{};
  base::Duration lead_in{};
  /// Names that differ by design. Each can end in "*".
  std::vector<std::string> drift_ignores;
  StackData stack;
};

/// The entry with this id, or null.
template <typename Entry>
const Entry* entry_called(const std::vector<Entry>& entries, std::string_view id) {
  const auto found =
      std::find_if(entries.begin(), entries.end(), [&](const Entry& known) { return known.id == id; });
  return found != entries.end() ? &*found : nullptr;
}

/// Replaces the entry with the same id in its place, or adds this one last.
template <typename Entry>
void put_entry(std::vector<Entry>& entries, Entry entry) {
  const auto same =
      std::find_if(entries.begin(), entries.end(), [&](const Entry& known) { return known.id == entry.id; });
  (same != entries.end() ? *same : entries.emplace_back()) = std::move(entry);
}

template <typename Entry>
std::vector<std::string> ids_of(const std::vector<Entry>& entries) {
  std::vector<std::string> ids;
  ids.reserve(entries.size());
  for (const Entry& entry : entries) ids.push_back(entry.id);
  return ids;
}

/// Whether `name` is one of `patterns`, in each of which one "*" stands for any text.
bool fits_any(const std::vector<std::string>& patterns, std::string_view name);

}  // namespace gpuforensics::assess
