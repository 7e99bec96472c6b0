#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "redact/alias/aliases.hpp"
#include "redact/alias/learned_values.hpp"
#include "redact/policy/policy.hpp"
#include "scan/scanner.hpp"

namespace gpuforensics::redact {

/// A plain search for every secret and identity that was learned beyond doubt. It shares no matching with the
/// Rewriter, so a fault there cannot hide a value here too. Any number of threads may use it at once.
///
/// - A value of 8 characters or more is looked for anywhere, in any case.
/// - A shorter one, or one made of public words and numbers, is looked for as a whole word.
/// - One of fewer than 4 characters is looked for as a component of a path.
/// - A number under 8 digits, and a value that is just a public word, cannot be told from other text.
class LeakSearch {
 public:
  struct Leak {
    Class what = Class::secret;
    std::string value;
  };

  /// `aliases` only says which values are another's alias too, as an address can be.
  LeakSearch(const LearnedValues& knowledge, const Policy& policy, const Aliases& aliases);

  /// The first value that starts between `begin` and `end`.
  std::optional<Leak> find(std::string_view text, std::size_t begin = 0, std::size_t end = SIZE_MAX) const;

 private:
  enum class Scope { anywhere, word, component };
  struct Needle {
    Leak leak;
    Scope scope = Scope::anywhere;
    std::size_t size = 0;
  };

  static bool is_in_scope(const Needle& needle, std::string_view text, std::size_t begin);

  std::vector<Needle> needles_;
  std::unique_ptr<scan::Scanner> scanner_;
};

}  // namespace gpuforensics::redact
