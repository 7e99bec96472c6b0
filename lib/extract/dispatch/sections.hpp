#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/log/scanned_block.hpp"
#include "extract/reader.hpp"

namespace gpuforensics::extract {

/// Gathers the text around each SectionReader's anchors, across blocks, and hands it to that reader.
///
/// A job can print an anchor's words on every step, or run a tool in a loop. So once a reader has had much of
/// a job's output, it is spared two things: anchors like those in which it found nothing, and all but the
/// first and the last copy of the same text.
class SectionCollector {
 public:
  SectionCollector(const std::vector<SectionReader>& readers, const base::Limits& limits, Findings& findings,
                   const scan::Peeler& peeler);

  /// Blocks come in file order.
  void add(const std::shared_ptr<ScannedBlock>& block);
  void finish();

 private:
  /// Whole lines around one or more anchors.
  struct Passage {
    std::string text;
    std::uint64_t first_line = 0;  // 0 while none is being gathered
    /// Where its first anchor lies in `text`.
    std::size_t first_anchor = 0;
    /// The hashes of its anchors, first that one's.
    std::vector<std::uint64_t> anchors;
    bool was_tried = false;
  };
  /// The state for one reader. Offsets count from the file's start.
  struct Gathering {
    const SectionReader* reader = nullptr;
    Passage passage;
    std::uint64_t copied_to = 0;
    std::uint64_t last_anchor = 0;
    std::uint64_t bytes_read = 0;
    base::HashSet<std::uint64_t> false_anchors;
    base::HashSet<std::uint64_t> texts_read;
    /// The latest copy of each text that was read before, by its hash.
    std::map<std::uint64_t, Passage> copies;
  };

  bool is_spared(const Gathering& gathering) const;
  void add_anchor(Gathering& gathering, const ScannedBlock& block, const ScannedBlock::SectionAnchor& anchor);
  /// Whether the tool's output starts afresh at `anchor`.
  bool starts_again(const Gathering& gathering, std::string_view text,
                    const ScannedBlock::SectionAnchor& anchor) const;
  void open(Gathering& gathering, const ScannedBlock& block, std::size_t anchor) const;
  /// Adds the block's text to the passage, as far as the offset `end` in the block.
  void copy_to(Gathering& gathering, std::string_view text, std::size_t end) const;
  /// Where the passage ends in this block's `text`, or that text's size.
  std::size_t end_of_reach(const Gathering& gathering, std::string_view text) const;
  void end_block(Gathering& gathering, std::string_view text);
  void close(Gathering& gathering);
  void read_copies(Gathering& gathering);
  /// False if the reader found nothing of its tool in it.
  bool read(const SectionReader& reader, const Passage& passage, Findings& findings) const;

  const base::Limits& limits_;
  Findings& findings_;
  const scan::Peeler& peeler_;
  std::vector<Gathering> gatherings_;
  std::shared_ptr<ScannedBlock> previous_;
  std::uint64_t block_start_ = 0;
};

}  // namespace gpuforensics::extract
