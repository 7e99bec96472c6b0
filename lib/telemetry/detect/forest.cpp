#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <span>
#include <utility>

#include "telemetry/detect/models.hpp"

namespace gpuforensics::telemetry {
namespace {

constexpr std::size_t tree_count = 100;
constexpr std::size_t tree_examples = 256;

/// The mean depth at which a search among `count` examples fails.
double expected_depth(std::size_t count) {
  if (count <= 2) return count == 2 ? 1 : 0;
  const auto others = static_cast<double>(count - 1);
  return 2 * (std::log(others) + std::numbers::egamma) - 2 * others / static_cast<double>(count);
}

/// The standard's distributions differ between libraries, and its engines do not.
double unit_interval(std::mt19937_64& random) { return std::ldexp(static_cast<double>(random() >> 11), -53); }

class IsolationTree {
 public:
  IsolationTree(std::span<const Scaled*> examples, std::mt19937_64& random) {
    grow(examples, 0, static_cast<int>(std::ceil(std::log2(static_cast<double>(examples.size())))), random);
  }

  double depth_of(const Scaled& point) const {
    const Node* node = nodes_.data();
    while (node->above != 0) node = point[node->feature] < node->value ? node + 1 : &nodes_[node->above];
    return node->value;
  }

 private:
  /// The branch below the cut comes next. A leaf has no `above`, and its value is its depth.
  struct Node {
    std::size_t feature = 0;
    double value = 0;
    std::size_t above = 0;
  };

  /// Picks a feature that varies among `examples`, and a value within its range.
  static bool choose_cut(std::span<const Scaled*> examples, std::mt19937_64& random, Node& node) {
    const std::size_t features = examples.front()->size();
    for (std::size_t tries = 0; tries < 4 * features; ++tries) {
      node.feature = random() % features;
      double lowest = (*examples.front())[node.feature];
      double highest = lowest;
      for (const Scaled* example : examples) {
        lowest = std::min(lowest, (*example)[node.feature]);
        highest = std::max(highest, (*example)[node.feature]);
      }
      node.value = highest - (highest - lowest) * unit_interval(random);
      if (lowest < highest) return true;
    }
    return false;
  }

  void grow(std::span<const Scaled*> examples, int depth, int deepest, std::mt19937_64& random) {
    Node node;
    if (depth == deepest || examples.size() < 2 || !choose_cut(examples, random, node)) {
      nodes_.push_back({.value = depth + expected_depth(examples.size())});
      return;
    }
    // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): it goes by the values pointed to.
    const auto cut = std::partition(examples.begin(), examples.end(), [&](const Scaled* example) {
      return (*example)[node.feature] < node.value;
    });
    const std::size_t place = nodes_.size();
    nodes_.push_back(node);
    grow({examples.begin(), cut}, depth + 1, deepest, random);
    nodes_[place].above = nodes_.size();
    grow({cut, examples.end()}, depth + 1, deepest, random);
  }

  std::vector<Node> nodes_;
};

}  // namespace

Scorer fit_forest(const std::vector<Scaled>& examples, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<const Scaled*> pool;
  pool.reserve(examples.size());
  for (const Scaled& example : examples) pool.push_back(&example);
  const std::size_t drawn = std::min(tree_examples, pool.size());

  std::vector<IsolationTree> trees;
  trees.reserve(tree_count);
  while (trees.size() < tree_count) {
    for (std::size_t i = 0; i < drawn; ++i) std::swap(pool[i], pool[i + random() % (pool.size() - i)]);
    std::vector<const Scaled*> sample(pool.begin(), pool.begin() + static_cast<std::ptrdiff_t>(drawn));
    trees.emplace_back(sample, random);
  }
  return [trees = std::move(trees), usual = std::max(expected_depth(drawn), 1.0)](const Scaled& point) {
    double total = 0;
    for (const IsolationTree& tree : trees) total += tree.depth_of(point);
    return std::exp2(-total / tree_count / usual);
  };
}

}  // namespace gpuforensics::telemetry
