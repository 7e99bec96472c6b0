#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "extract/catalogue.hpp"
#include "scan/blocks.hpp"
#include "scan/peeler.hpp"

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

/// The messages before anything has been matched.
inline std::vector<Message> messages_of(const std::vector<scan::Line>& pieces) {
  std::vector<Message> messages;
  messages.reserve(pieces.size());
  for (const scan::Line& piece : pieces) messages.push_back({piece, {}});
  return messages;
}

/// Earlier lines that said the same as the one at hand, and were counted without being read.
struct UnreadRepeats {
  std::uint64_t count = 0;
  std::uint64_t first_line = 0;
};

/// A line that holds a literal of some pattern, or belongs to a traceback.
struct HitLine {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;    // at its line feed
  std::uint32_t index = 0;  // line feeds before it in the block
  /// Its part of the block's `literals`.
  std::uint32_t first_literal = 0;
  std::uint32_t literal_count = 0;

  bool has_patterns_literal = false;
  bool is_traceback_header = false;
  /// It is a traceback's frame, or follows one closely enough to name the exception.
  bool is_near_frame = false;
  /// `Matcher::match` has filled `messages`.
  bool is_matched = false;
  /// See scan::hash_without_digits.
  std::uint64_t digitless_hash = 0;
  std::vector<Message> messages;

  // A RepeatFinder sets the rest.

  bool can_match = true;
  /// It begins a traceback, or another message of several lines.
  bool opens_message = false;
  /// Set if the line need not be read, because it was read before and comes again here.
  HitLine* next_repeat = nullptr;
  UnreadRepeats unread;
};

/// What the stateless pass found in one block. All views point into `block`.
struct ScannedBlock {
  struct FoundLiteral {
    std::uint32_t literal = 0;
    std::uint32_t end = 0;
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
  /// A SectionReader's anchor.
  struct SectionAnchor {
    std::uint32_t reader = 0;
    std::uint32_t offset = 0;  // of its last byte
    /// Of the text just around it. See scan::hash_without_digits.
    std::uint64_t digitless_hash = 0;
  };

  scan::Block block;
  /// The one to match its lines with.
  const scan::Peeler* peeler = nullptr;
  /// The number of its first line in the file, which is known once the blocks before it have been scanned.
  std::uint64_t first_line = 1;
  std::uint64_t line_feeds = 0;
  std::vector<HitLine> hits;
  std::vector<FoundLiteral> literals;
  std::vector<Trace> traces;
  std::vector<SectionAnchor> anchors;

  std::string_view text_of(const HitLine& hit) const {
    return block.text().substr(hit.begin, hit.end - hit.begin);
  }
};

}  // namespace gpuforensics::extract
