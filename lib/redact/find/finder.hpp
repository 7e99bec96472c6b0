#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "redact/policy/match.hpp"
#include "redact/policy/policy.hpp"
#include "redact/policy/search.hpp"
#include "scan/scanner.hpp"

namespace gpuforensics::redact {

/// Finds the values that give themselves away by their shape or their context. What it finds in a text
/// depends on no earlier call, and any number of threads can share one.
class Finder {
 public:
  /// `policy` must outlive it.
  explicit Finder(const Policy& policy);

  /// In order of position. They may overlap, but no identity lies within a secret. `first_line` is that
  /// of the file, where `text` is a later part of it.
  std::vector<Match> find(std::string_view text, const FileType& type = {},
                          std::string_view first_line = {}) const;

  const Policy& policy() const { return policy_; }

 private:
  /// What to do at an anchor: run a pattern, or one of the functions in search.hpp.
  struct Action {
    const ValuePattern* pattern = nullptr;
    std::size_t (*find)(SearchPass&, std::size_t) = nullptr;
  };

  void add(Action action, const std::vector<std::string>& anchors, bool any_case = false);
  SearchMemory borrow_memory() const;
  void give_back(SearchMemory memory) const;

  const Policy& policy_;
  /// Those of the shapes come first, in the same order.
  std::vector<Action> actions_;
  std::map<scan::Literal, std::vector<std::size_t>> actions_by_anchor_;
  std::vector<const std::vector<std::size_t>*> actions_of_literal_;
  std::unique_ptr<scan::Scanner> literals_;
  mutable std::mutex mutex_;
  mutable std::vector<SearchMemory> spare_memories_;
};

}  // namespace gpuforensics::redact
