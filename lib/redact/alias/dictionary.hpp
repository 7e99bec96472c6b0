#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "redact/alias/aliases.hpp"
#include "redact/policy/policy.hpp"
#include "scan/scanner.hpp"

namespace gpuforensics::redact {

/// Finds learned values wherever they occur, in every spelling, with no help from their context.
class Dictionary {
 public:
  struct Occurrence {
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Null for a name or a hostlist that was not learned but is formed like a host that was.
    const Alias* alias = nullptr;
    ValueNotation form = ValueNotation::plain;
  };

  /// Both must outlive it.
  Dictionary(const Aliases& aliases, const Policy& policy);

  /// In no fixed order. They may overlap.
  std::vector<Occurrence> find(std::string_view text) const;

  /// Whether a member of `list`, in lower case, was learned as a host or is numbered like one.
  bool names_a_host(const std::string& list) const;

 private:
  /// What must surround a literal for it to count.
  enum class Edge {
    none,
    word,
    component,   // of a path
    short_host,  // a word, and not a part of a PCI address
    host,        // not followed by a digit
    ipv4,
    fragment,         // grows along its secret for as long as the text agrees
    common_fragment,  // the same, for each of many secrets that have it
    family,           // the start of hosts that differ only in their numbers
  };
  struct Entry {
    const Alias* alias = nullptr;
    Edge edge = Edge::none;
    ValueNotation form = ValueNotation::plain;
    std::size_t size = 0;
    std::size_t offset = 0;  // of a fragment in its secret
    const std::vector<std::string>* skeletons = nullptr;
    const std::vector<Entry>* sharers = nullptr;  // of a common fragment
  };

  void add(std::string literal, Entry entry, bool any_case = true);
  void add_fragment(const Alias& secret, std::size_t offset, std::size_t size);
  void add_secret(const Alias& secret);
  void add_name(const Alias& name);
  bool add_to_family(const Alias& host);
  void add_identifier(const Alias& identifier);
  bool is_host(const std::string& host) const;
  bool fits(const Entry& entry, std::string_view text, std::size_t begin) const;
  /// `hits` are where common fragments begin. Only a part of a secret needs them, so most are passed over.
  static void grow_common_fragments(const std::vector<std::pair<std::size_t, const Entry*>>& hits,
                                    std::string_view text, std::vector<Occurrence>& found);
  void find_relative(const Entry& family, std::string_view text, std::size_t begin,
                     std::vector<Occurrence>& found) const;

  const Aliases& aliases_;
  const Policy& policy_;
  /// What comes before the first digit -> the rest, with '#' for each digit.
  std::map<std::string, std::vector<std::string>, std::less<>> families_;
  WordSet stems_;  // of every host
  /// By their text in lower case.
  std::unordered_map<std::string, std::vector<Entry>> fragments_;
  std::vector<scan::Literal> literals_;
  std::vector<Entry> entries_;
  std::unique_ptr<scan::Scanner> set_;
};

}  // namespace gpuforensics::redact
