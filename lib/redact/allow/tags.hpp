#pragma once

#include <string>
#include <string_view>

#include "redact/policy/address.hpp"
#include "redact/policy/match.hpp"

namespace gpuforensics::redact {

/// Makes the sieve's aliases and markers. Each ends in a tag: letters that follow from the text and the alias
/// map's key. So they need no earlier pass, and hold no number that could be taken for a rank, a job or a
/// rising counter.
class Tags {
 public:
  explicit Tags(const std::string& key) : cipher_(key) {}

  /// "PATH_kqzvbdm", for a text of class `path` or `value`.
  std::string alias_of(Class what, std::string_view text) const;
  /// What stands for a withheld message. Messages that the analysis takes for alike get the same marker.
  std::string marker_for(std::string_view message) const;

 private:
  std::string tag_of(std::string_view text) const;

  Cipher cipher_;
};

}  // namespace gpuforensics::redact
