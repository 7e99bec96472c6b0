#pragma once

#include <array>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/hash_map.hpp"
#include "redact/alias/alias_map.hpp"
#include "redact/alias/learned_values.hpp"
#include "redact/policy/address.hpp"
#include "redact/policy/policy.hpp"

namespace gpuforensics::redact {

struct Alias {
  Class what = Class::secret;
  std::string value;     // as Match::value
  std::string spelling;  // as the input writes it
  std::string alias;
  FoundAt first;
  /// It is replaced where it was found, and not looked for elsewhere.
  bool is_guess = false;
};

/// Gives every learned value its alias. One value has one, whatever it was found as, and no two values share
/// one. The result depends on the knowledge and the earlier map alone.
class Aliases {
 public:
  /// What `earlier` holds keeps its alias, and is replaced here too.
  Aliases(const LearnedValues& knowledge, const Policy& policy, AliasMap earlier);

  /// Null for a value that is kept, or was not learned.
  const Alias* find(Class what, const std::string& value) const;
  const std::deque<Alias>& all() const { return all_; }
  /// An address's alias can be another address of the input's.
  bool is_alias(const std::string& text) const { return taken_.contains(text); }

  /// The earlier map, with what is new.
  const AliasMap& map() const { return map_; }

 private:
  void assign_secrets(const LearnedValues& knowledge);
  void assign_identities(const LearnedValues& knowledge, Class what, const Policy& policy);
  std::string invent(Class what, const std::string& value, const LearnedValues& knowledge);
  void enter(Alias alias);

  AliasMap map_;
  Cipher cipher_;
  std::deque<Alias> all_;
  /// By class, except that all names share the hosts' table.
  std::array<base::HashMap<std::string, Alias*>, class_count> by_value_;
  std::unordered_set<std::string> taken_;
  std::array<std::size_t, class_count> last_number_{};
};

/// `names` in their own order, with runs of numbers as ranges: "HOST_[3-4,1],login".
std::string compact_hostlist(const std::vector<std::string>& names);

}  // namespace gpuforensics::redact
