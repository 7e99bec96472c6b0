#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "extract/catalogue.hpp"
#include "extract/log/scanned_block.hpp"
#include "extract/reader.hpp"
#include "scan/scanner.hpp"

namespace gpuforensics::extract {

/// The patterns, prepared for scanning. A literal prefilter picks the lines that RE2 then sees.
class Matcher {
 public:
  /// The first two arguments must outlive it. `prepared_scanner` saves time if `prepare_scanner` made it for
  /// the same patterns, and is ignored if not.
  Matcher(const Catalogue& catalogue, const std::vector<SectionReader>& sections,
          std::string_view prepared_scanner = {});

  std::string prepare_scanner() const;
  bool uses_prepared_scanner() const {
    return rare_.scanner->was_prepared() && routine_.scanner->was_prepared();
  }

  /// Finds the lines that hold a pattern's literal. It needs no state, so blocks can be scanned on any thread
  /// in any order. `peeler` must outlive the result.
  ScannedBlock scan(scan::Block block, const scan::Peeler& peeler) const;
  /// Splits a line that `scan` found into messages and matches those, unless that has been done.
  void match(const ScannedBlock& block, HitLine& hit) const;
  /// The patterns whose literals the line holds, if other digits could change which of them match.
  std::vector<const Pattern*> candidates_if_digits_decide(const ScannedBlock& block,
                                                          const HitLine& hit) const;

  /// Adds the matches of all patterns but the routine ones to a single message.
  void match_rare(Message& message) const;
  /// Adds the routine patterns' matches. Those fit most lines of a log, so only chosen lines are tried.
  void match_routine(Message& message) const;
  bool may_hold_routine(std::string_view text) const;

  /// It finds where the first pattern of any kind matches a message. It is valid while this object lives.
  scan::RuleFinder rule_finder() const;

  /// What `match` finds on a line, without the prefilter. It is the reference that tests compare with.
  std::vector<Message> match_slowly(std::string_view line) const;

  const Catalogue& catalogue() const { return catalogue_; }

 private:
  struct Candidate {
    const Pattern* pattern;
    const base::Regex* expression;
    /// Set if the expression tells digits apart. See scan::with_any_digits.
    std::optional<base::Regex> with_any_digits;
  };
  /// What a hit on one literal means.
  struct Trigger {
    std::vector<std::uint32_t> candidates;
    std::vector<std::size_t> sections;
    bool is_record_marker = false;
    bool is_trace = false;
    bool is_traceback_header = false;
    bool is_frame = false;
  };
  struct Prefilter {
    std::vector<scan::Literal> literals;
    std::vector<Trigger> triggers;  // parallel to `literals`
    std::unique_ptr<scan::Scanner> scanner;
  };

  bool scan_into(ScannedBlock& scanned, bool records_decoded) const;
  /// `candidates` are positions in `candidates_`, in order.
  void match(Message& message, const std::vector<std::uint32_t>& candidates) const;
  void match(Message& message, const Prefilter& prefilter) const;

  const Catalogue& catalogue_;
  /// No other matcher of this process has it.
  std::uint64_t serial_;
  std::vector<Candidate> candidates_;  // best first
  Prefilter rare_;
  Prefilter routine_;
};

}  // namespace gpuforensics::extract
