#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "redact/alias/aliases.hpp"
#include "redact/alias/dictionary.hpp"
#include "redact/alias/learned_values.hpp"
#include "redact/find/finder.hpp"
#include "redact/find/windows.hpp"

namespace gpuforensics::redact {

/// What rewriting did.
struct RewriteCounts {
  base::HashMap<const Alias*, std::uint64_t> replaced;
  std::array<std::uint64_t, class_count> removed{};
  /// Values that showed themselves only beside those already learned, such as a host numbered like a known
  /// one. They were hidden but have no alias, so the text must be rewritten once they have one.
  LearnedValues late;

  /// The counts of host lists that the Rewriter remembers, and how often each was written. They are not yet
  /// in the counts above.
  base::HashMap<const RewriteCounts*, std::uint64_t> hostlists;

  void merge(RewriteCounts other);
  /// Moves `hostlists` into the other counts, while their Rewriter lives.
  void count_hostlists();
};

/// Puts aliases in the place of values. It never adds or removes a line. Safe from several threads at once.
class Rewriter {
 public:
  /// `finder` must outlive it.
  Rewriter(const Finder& finder, const LearnedValues& knowledge, AliasMap earlier);

  /// The window's own part. `matches` are what the finder finds in the whole window. After the last window,
  /// call `tally.count_hostlists()`.
  std::string rewrite(const TextWindow& window, const std::vector<Match>& matches,
                      RewriteCounts& tally) const;
  std::string rewrite(std::string_view text, RewriteCounts& tally) const;
  /// For a file's or a host's name, in which a value too short to be replaced elsewhere is too, if it is a
  /// whole component.
  std::string rewrite_name(std::string_view name, RewriteCounts& tally) const;

  /// For a host or a hostlist, whose members are replaced however short they are.
  std::string rewrite_hosts(std::string_view list, RewriteCounts& tally) const;

  bool holds_secret(std::string_view text) const;

  const Aliases& aliases() const { return aliases_; }

 private:
  struct Edit {
    std::size_t begin = 0;
    std::size_t end = 0;
    Class what = Class::secret;
    ValueNotation form = ValueNotation::plain;
    const Alias* alias = nullptr;
    const Match* match = nullptr;
  };

  struct RewrittenHostlist {
    std::string text;
    RewriteCounts counts;
  };

  bool names_a_host(std::string_view list) const;
  std::string alias_of_hostlist(std::string_view list, RewriteCounts& tally) const;
  void write_hostlist(std::string_view list, std::string& out, RewriteCounts& tally) const;
  std::vector<Edit> plan(std::string_view text, const std::vector<Match>& matches) const;
  bool is_wanted(const Edit& edit, std::string_view written) const;
  void write(const Edit& edit, std::string_view text, std::string& out, RewriteCounts& tally) const;
  std::string alias_of_host(const std::string& host, RewriteCounts& tally) const;

  const Finder& finder_;
  const Policy& policy_;
  std::set<std::string> owners_;
  std::set<std::string> dismissed_;
  Aliases aliases_;
  Dictionary dictionary_;

  /// Every rank may print the job's host list, and expanding it each time would cost ranks times hosts.
  mutable std::mutex hostlists_mutex_;
  mutable std::map<std::string, RewrittenHostlist, std::less<>> hostlists_;
  mutable std::map<std::string, bool, std::less<>> possible_hostlists_;  // whether each names a host
};

}  // namespace gpuforensics::redact
