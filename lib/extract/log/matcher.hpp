#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "extract/catalogue.hpp"
#include "extract/reader.hpp"
#include "scan/blocks.hpp"
#include "scan/peeler.hpp"
#include "scan/scanner.hpp"

namespace gpuforensics::extract {

struct PatternMatch {
  const Pattern* pattern = nullptr;
  Captured captured;
};

/// A message with what matched it: any number of facts, and at most one abnormal kind.
struct Message {
  scan::Line line;
  std::vector<PatternMatch> matches;
};

/// What the stateless pass found in one block. All views point into `block`.
struct ScannedBlock {
  struct HitLine {
    std::size_t begin = 0;
    std::size_t end = 0;      // at its line feed
    std::uint64_t index = 0;  // line feeds before it in the block
    std::vector<Message> messages;
  };
  struct Tracer {
    std::string_view process;  // "host:pid"
    std::string_view comm;
    std::size_t hash = 0;  // of both

    bool operator==(const Tracer&) const = default;
  };
  /// Consecutive trace lines of one tracer.
  struct Trace {
    Tracer tracer;
    std::uint64_t count = 0;
    std::string_view last;  // from the host to the marker
  };
  struct SectionAnchor {
    std::size_t reader = 0;
    std::size_t first = 0;
    std::size_t last = 0;
  };

  scan::Block block;
  std::uint64_t line_feeds = 0;
  std::vector<HitLine> hits;
  std::vector<Trace> traces;
  std::vector<SectionAnchor> anchors;
};

/// The patterns, prepared for scanning. A literal prefilter picks the lines that RE2 then sees.
class Matcher {
 public:
  /// The first two arguments must outlive it. `prepared_scanner` saves time if `prepare_scanner` made it for
  /// the same patterns, and is ignored if not.
  Matcher(const Catalogue& catalogue, const std::vector<SectionReader>& sections,
          std::string_view prepared_scanner = {});

  std::string prepare_scanner() const { return scan::Scanner::prepare(rare_.literals); }
  bool uses_prepared_scanner() const { return rare_.scanner->was_prepared(); }

  /// Needs no state, so blocks can be scanned on any thread in any order.
  ScannedBlock scan(scan::Block block, const scan::Peeler& peeler) const;

  /// Adds the routine patterns' matches. Those fit most lines of a log, so only chosen lines are tried.
  void match_routine(Message& message) const;
  bool may_hold_routine(std::string_view text) const;

  /// It finds where the first pattern of any kind matches a message. It is valid while this object lives.
  scan::RuleFinder rule_finder() const;

  /// What `scan` finds on a line, without the prefilter. It is the reference that tests compare with.
  std::vector<Message> match_slowly(std::string_view line) const;

  const Catalogue& catalogue() const { return catalogue_; }

 private:
  struct Candidate {
    const Pattern* pattern;
    const base::Regex* expression;
  };
  /// What a hit on one literal means.
  struct Trigger {
    std::vector<std::uint32_t> candidates;
    std::vector<std::size_t> sections;
    bool is_record_marker = false;
    bool is_trace = false;
    bool wants_line = false;
  };
  struct Prefilter {
    std::vector<scan::Literal> literals;
    std::vector<Trigger> triggers;  // parallel to `literals`
    std::unique_ptr<scan::Scanner> scanner;
  };

  bool scan_into(ScannedBlock& scanned, const scan::Peeler& peeler, bool records_decoded) const;
  void match(Message& message, const std::vector<std::uint32_t>& candidates) const;
  std::vector<Message> match_line(std::string_view line, const scan::Peeler& peeler,
                                  std::vector<std::uint32_t>& candidates) const;

  const Catalogue& catalogue_;
  std::vector<Candidate> candidates_;  // best first
  Prefilter rare_;
  Prefilter routine_;
};

}  // namespace gpuforensics::extract
