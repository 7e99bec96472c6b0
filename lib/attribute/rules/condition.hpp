#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml.hpp"

namespace re2 {
class RE2;
}

namespace gpuforensics::attribute {

/// A test over named fields, as gpuforensics-rules(5) describes it:
///   {cause: [gpu_memory, "nvlink*"], count: {at_least: 3}, host: {present: true}, any: [...], not: {...}}
class Condition {
 public:
  /// Returns "" for a field that is absent.
  using FieldReader = std::function<std::string(std::string_view field)>;
  /// Named conditions, which `is: NAME` refers to.
  using Macros = std::map<std::string, base::Yaml, std::less<>>;

  /// Always true.
  Condition() = default;
  /// Throws with the file and line of a mistake.
  static Condition parse(const base::Yaml& yaml, const Macros& macros = {});

  static Condition one_of(std::string field, std::vector<std::string> values);
  static Condition all_of(std::vector<Condition> operands);

  bool holds(const FieldReader& field) const;
  /// Whether it holds, if the fields that are `known` decide that whatever the others are.
  std::optional<bool> settled_by(
      const std::function<std::optional<std::string>(std::string_view)>& known) const;

  /// Calls `visit` for each test, so that a caller can refuse a field or a value that cannot occur.
  void for_each_test(
      const std::function<void(const std::string& field, const std::vector<std::string>& values,
                               const std::string& place)>& visit) const;

 private:
  enum class Operator { all, any, negate, one_of, at_least, at_most, present, matches, bits };
  class Parser;

  Operator operator_ = Operator::all;
  std::vector<Condition> operands_;
  std::string field_;
  std::vector<std::string> values_;
  double bound_ = 0;
  std::uint64_t mask_ = 0;
  std::shared_ptr<const re2::RE2> expression_;
  std::string place_;
};

}  // namespace gpuforensics::attribute
