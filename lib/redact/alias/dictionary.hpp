#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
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
    fragment,  // grows along its secret for as long as the text agrees
    family,    // the start of hosts that differ only in their numbers
  };
  struct Entry {
    const Alias* alias = nullptr;
    Edge edge = Edge::none;
    ValueNotation form = ValueNotation::plain;
    std::size_t size = 0;
    std::size_t offset = 0;  // of a fragment in its secret
    const std::vector<std::string>* skeletons = nullptr;
  };

  void add(std::string literal, Entry entry, bool any_case = true);
  void add_secret(const Alias& secret);
  void add_name(const Alias& name);
  bool add_to_family(const Alias& host);
  void add_identifier(const Alias& identifier);
  bool is_host(const std::string& host) const;
  bool fits(const Entry& entry, std::string_view text, std::size_t begin) const;
  void find_relative(const Entry& family, std::string_view text, std::size_t begin,
                     std::vector<Occurrence>& found) const;

  const Aliases& aliases_;
  const Policy& policy_;
  /// What comes before the first digit -> the rest, with '#' for each digit.
  std::map<std::string, std::vector<std::string>, std::less<>> families_;
  WordSet stems_;  // of every host
  std::vector<scan::Literal> literals_;
  std::vector<Entry> entries_;
  std::unique_ptr<scan::Scanner> set_;
};

}  // namespace gpuforensics::redact
