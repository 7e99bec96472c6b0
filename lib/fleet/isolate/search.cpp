#include "fleet/isolate/search.hpp"

#include <algorithm>
#include <deque>

#include "base/collections.hpp"

namespace gpuforensics::fleet {
namespace {

HostGroup first_of(const HostGroup& group, std::size_t count) {
  return {group.begin(), group.begin() + static_cast<std::ptrdiff_t>(std::min(count, group.size()))};
}

HostGroup last_of(const HostGroup& group, std::size_t count) {
  return {group.end() - static_cast<std::ptrdiff_t>(std::min(count, group.size())), group.end()};
}

/// Seven trials cover the whole allocation, its two halves and its four quarters. If they all fail, the test
/// itself may be broken. Seven nodes are then tried alone, and seven pairs. That finds a healthy one as long
/// as at most six nodes are bad.
constexpr std::size_t failures_before_doubt = 7;

/// A failing group, in two parts.
struct Split {
  HostGroup left;
  HostGroup right;

  static Split halve(const HostGroup& group) {
    return {first_of(group, (group.size() + 1) / 2), last_of(group, group.size() / 2)};
  }
  HostGroup whole() const { return joined(left, right); }
};

class FaultSearch {
 public:
  FaultSearch(const SearchSpec& spec, Trials& trials) : spec_(spec), trials_(trials) {}

  SearchResult run() {
    result_.finding = trials_.fails(spec_.nodes, "reproduce") ? explain() : SearchFinding::not_reproduced;
    result_.intermittent = trials_.intermittent();
    result_.nothing_passed = trials_.passed().empty() && !trials_.intermittent();
    if (trials_.pending()) return {.next = trials_.pending()};
    return result_;
  }

 private:
  /// Takes suspects out until what is left passes, or fails in a way that no single node accounts for.
  SearchFinding explain() {
    HostGroup rest = spec_.nodes;
    do {
      const std::size_t known = result_.suspects.size();
      const Split unexplained = bisect(rest);
      if (result_.suspects.size() == known) {
        const SearchFinding finding = explain_joint_failure(unexplained);
        if (result_.suspects.size() == known) return finding;
      }
      rest = without(spec_.nodes, result_.suspects);
    } while (!rest.empty() && still_fails(rest));

    // Suspects that are each bad also fail when run together. If they pass together, the fault lies between
    // them
    // and the other nodes.
    if (result_.suspects.size() > 1 && result_.size <= 2 && !trials_.intermittent() &&
        !trials_.has_failed(result_.suspects, "confirm")) {
      result_.left = std::exchange(result_.suspects, {});
      result_.right = rest;
      return trials_.fails(result_.left, "confirm") ? SearchFinding::inconclusive : SearchFinding::group_pair;
    }
    return SearchFinding::bad_nodes;
  }

  /// Halves a failing group level by level, so that healthy nodes are known before any is needed. Returns
  /// the first smallest group that failed though its parts did not, or else the group itself.
  Split bisect(const HostGroup& failing) {
    const HostGroup others = without(failing, spec_.first_suspects);
    const bool hinted = !others.empty() && others.size() < failing.size();
    const Split top = hinted ? Split{others, without(failing, others)} : Split::halve(failing);
    std::vector<Split> visited;
    HostGroup singles;
    for (std::deque<Split> queue{top}; !queue.empty(); queue.pop_front()) {
      if (cannot_pass()) return {failing, {}};
      if (const auto pair = pair_failing_like_all(failing)) return bisect(*pair);
      const Split split = queue.front();
      bool descended = false;
      for (const HostGroup& part : {split.left, split.right}) {
        if (part.size() == 1) singles.push_back(part.front());
        if (part.size() < 2 || !trials_.has_failed(part, "halve")) continue;
        queue.push_back(Split::halve(part));
        descended = true;
      }
      if (!descended) visited.push_back(split);
    }
    examine(as_group(singles));
    return *std::min_element(visited.begin(), visited.end(), [](const Split& a, const Split& b) {
      return a.left.size() + a.right.size() < b.left.size() + b.right.size();
    });
  }

  /// Whether the test fails wherever it runs, as under a broken launcher. Halving further would show nothing.
  bool cannot_pass() {
    if (trials_.failures() < failures_before_doubt || !trials_.passed().empty() || trials_.intermittent())
      return false;
    if (!spec_.known_good.empty() && !trials_.has_failed(spec_.known_good, "control")) return false;
    for (std::size_t i = 0; i < failures_before_doubt; ++i) {
      if (!trials_.has_failed({spec_.nodes[i * spec_.nodes.size() / failures_before_doubt]}, "alone"))
        return false;
    }
    return true;
  }

  /// If pairs from all over a large group fail, halving it would only fail everywhere, so one pair stands for
  /// it.
  std::optional<HostGroup> pair_failing_like_all(const HostGroup& group) {
    if (trials_.failures() < failures_before_doubt || group.size() < 2 * failures_before_doubt ||
        passed_with_at_least(2) != nullptr || trials_.intermittent())
      return std::nullopt;
    for (std::size_t i = 0; i < failures_before_doubt; ++i) {
      const std::size_t first = i * group.size() / failures_before_doubt;
      if (!trials_.has_failed({group[first], group[first + 1]}, "pair")) return std::nullopt;
    }
    return first_of(group, 2);
  }

  /// One node alone uses no network, so each is tested beside a healthy one where there is any.
  void examine(const HostGroup& singles) {
    if (singles.empty()) return;
    if (companions_for(singles.front()).empty()) find_healthy_among(singles);
    for (const std::string& node : singles) confirm(node, companions_for(node), 1);
  }

  void find_healthy_among(const HostGroup& nodes) {
    const HostGroup sample = first_of(nodes, 8);
    for (std::size_t second = 1; second < sample.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        if (cannot_pass() || !trials_.has_failed({sample[first], sample[second]}, "pair")) return;
      }
    }
    for (const std::string& node : nodes) {
      if (trials_.has_failed({node}, "alone")) failed_alone_.push_back(node);
    }
    failed_alone_ = as_group(failed_alone_);
  }

  /// Healthy nodes to test `node` beside, all from one group that passed. A group in which `node` itself
  /// passed is preferred.
  HostGroup companions_for(const std::string& node) const {
    HostGroup best = spec_.known_good;
    HostGroup own;
    const HostGroup excluded = joined(result_.suspects, {node});
    for (const HostGroup& group : trials_.passed()) {
      // A node that passed alone has not used its network. It counts as healthy only beside a suspect that
      // failed alone, whose fault therefore needs no network either.
      if (group.size() == 1 && !base::has(failed_alone_, node)) continue;
      HostGroup usable = without(group, excluded);
      if (own.empty() && base::has(group, node)) own = usable;
      if (best.size() < 2 && usable.size() > best.size()) best = std::move(usable);
    }
    if (own.empty()) return best;
    // A single companion could be the flaky one itself.
    return own.size() > 1 ? own : joined(own, last_of(without(best, own), 1));
  }

  /// A fault that comes and goes gets three trials.
  bool fails_patiently(const HostGroup& group, const std::string& purpose) {
    for (int trial = 0; trial < (trials_.intermittent() ? 3 : 1); ++trial) {
      if (trials_.fails(group, purpose)) return true;
    }
    return false;
  }

  bool still_fails(const HostGroup& rest) {
    return trials_.has_failed(rest, "clear") || (trials_.intermittent() && fails_patiently(rest, "clear"));
  }

  /// Two failures, each beside `width` of `companions`, and then a pass by those without `node`: otherwise
  /// a cluster that broke during the search would convict every node.
  void confirm(const std::string& node, const HostGroup& companions, std::size_t width) {
    if (companions.empty() || base::has(result_.suspects, node)) return;
    const HostGroup first = first_of(companions, width);
    const HostGroup second = last_of(companions, width);
    if (!fails_patiently(joined(first, {node}), "confirm")) return;
    if (!fails_patiently(joined(second, {node}), "confirm")) return;
    if (fails_patiently(joined(first, second), "control")) {
      trials_.distrust(companions);
      return;
    }
    result_.suspects = joined(result_.suspects, {node});
    result_.size = std::max(result_.size, width + 1);
  }

  /// Looks for the reason why the two parts of `split` failed together, though each passed by itself.
  SearchFinding explain_joint_failure(const Split& split) {
    const std::size_t known = result_.suspects.size();
    result_.left = split.whole();
    if (trials_.passed().empty() || split.right.empty()) return SearchFinding::inconclusive;
    for (const HostGroup& part : {split.left, split.right}) {
      if (part.size() > 1 && fails_patiently(part, "repeat")) return explain_joint_failure(bisect(part));
    }
    if (!fails_patiently(split.whole(), "repeat")) return SearchFinding::inconclusive;

    const Split narrow = narrowed(split);
    const HostGroup whole = narrow.whole();
    const bool some_pair_passed = passed_with_at_least(2) != nullptr;
    SearchFinding finding = SearchFinding::inconclusive;
    if (whole.size() == 2 && some_pair_passed) {
      examine(whole);
      finding = SearchFinding::group_pair;
      result_.witness = whole;
    } else {
      finding = find_boundary(whole);
    }
    if (result_.suspects.size() > known) return SearchFinding::bad_nodes;
    if (!is_steady(finding == SearchFinding::group_pair ? whole : result_.left)) {
      return SearchFinding::inconclusive;
    }
    if (finding == SearchFinding::group_pair) {
      result_.left = split.left;
      result_.right = split.right;
      std::erase_if(result_.suspects, [&](const std::string& node) {
        return !trials_.has_failed(as_group({node, whole.front()}), "confirm") ||
               !trials_.has_failed(as_group({node, whole.back()}), "confirm");
      });
    }
    return finding;
  }

  /// A pattern is claimed only for a failure that comes every time: luck can imitate any pattern.
  bool is_steady(const HostGroup& group) {
    for (int i = 0; i < 3; ++i) {
      if (trials_.intermittent() || !trials_.fails(group, "repeat")) return false;
    }
    return !trials_.intermittent();
  }

  /// Keeps half of each side for as long as some such mixture still fails.
  Split narrowed(const Split& split) {
    if (split.left.size() + split.right.size() == 2) return split;
    const Split lefts = Split::halve(split.left);
    const Split rights = Split::halve(split.right);
    for (const HostGroup& left : {lefts.left, lefts.right}) {
      for (const HostGroup& right : {rights.left, rights.right}) {
        if (left.empty() || right.empty()) continue;
        if (trials_.has_failed(joined(left, right), "mix")) return narrowed({left, right});
      }
    }
    return split;
  }

  /// Finds the size at which `failing` starts to fail, and checks that other nodes fail at that size too.
  SearchFinding find_boundary(const HostGroup& failing) {
    std::size_t passes = failing.size() / 2;
    std::size_t fails = failing.size();
    while (passes + 1 < fails) {
      const std::size_t middle = (passes + fails) / 2;
      (trials_.has_failed(first_of(failing, middle), "scale") ? fails : passes) = middle;
    }
    result_.left = first_of(failing, fails);
    const HostGroup elsewhere =
        first_of(without(without(spec_.nodes, result_.suspects), result_.left), fails);
    trials_.has_failed(joined(elsewhere, last_of(result_.left, fails - elsewhere.size())), "scale");
    if (const HostGroup* healthy = passed_with_at_least(fails)) {
      bisect_at_size(result_.left, without(HostGroup(*healthy), result_.suspects), fails);
      return SearchFinding::inconclusive;
    }
    // The run may have failed because of the node that was added last, and not because of its size.
    if (!elsewhere.empty()) {
      const HostGroup swapped = joined(first_of(failing, fails - 1), first_of(elsewhere, 1));
      if (!trials_.has_failed(swapped, "scale")) {
        bisect_at_size(result_.left, swapped, fails);
        return SearchFinding::inconclusive;
      }
    }
    return SearchFinding::scale_boundary;
  }

  /// For a node that fails only in large runs: every run is filled up to `size` from `healthy`.
  void bisect_at_size(const HostGroup& failing, const HostGroup& healthy, std::size_t size) {
    HostGroup candidates = without(failing, healthy);
    while (candidates.size() > 1) {
      const Split halves = Split::halve(candidates);
      const HostGroup filled = joined(halves.left, first_of(healthy, size - halves.left.size()));
      candidates = trials_.has_failed(filled, "halve") ? halves.left : halves.right;
    }
    if (!candidates.empty()) confirm(candidates.front(), healthy, size - 1);
  }

  const HostGroup* passed_with_at_least(std::size_t size) const {
    for (const HostGroup& group : trials_.passed()) {
      if (group.size() >= size) return &group;
    }
    return nullptr;
  }

  const SearchSpec& spec_;
  Trials& trials_;
  SearchResult result_;
  HostGroup failed_alone_;
};

}  // namespace

SearchResult search(const SearchSpec& spec, const std::vector<TestRun>& recorded, const RunTest& run) {
  Trials trials(recorded, spec.repeat, run);
  return FaultSearch(spec, trials).run();
}

}  // namespace gpuforensics::fleet
