#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bundle/write/writer.hpp"
#include "redact/allow/needed_lines.hpp"
#include "redact/allow/sieve.hpp"
#include "redact/rewrite/excerpt.hpp"
#include "redact/rewrite/review.hpp"
#include "redact/rewrite/rewriter.hpp"
#include "redact/rewrite/survey.hpp"

namespace gpuforensics::redact {

/// The second pass: one attempt at writing the input through a rewriter and then the sieve. Only such bytes
/// reach the writer, and nothing of it is left unless it is committed.
class SanitizedCopy {
 public:
  /// All must outlive it. A dry run has no writer, and collects a review instead.
  SanitizedCopy(const RedactionRequest& request, const Survey& survey, const Finder& finder,
                const Rewriter& rewriter, const ExcerptsByFile& excerpts, base::ThreadPool& pool);

  /// Writes the files and their records. The copy is of use only if `tally().late` is then empty.
  void write();

  RewriteCounts& tally() { return tally_; }
  const SieveTally& sifted() const { return sifted_; }
  bundle::Writer& writer() { return *writer_; }
  const std::vector<std::string>& parents() const { return parents_; }
  /// By original name, of every file and record that goes out.
  const std::map<std::string, std::string>& names() const { return names_; }
  const std::map<std::string, AliasMap::File>& hashes() const { return hashes_; }
  const Review& review() const { return review_; }

 private:
  void choose_names();
  void open_writer();
  void write_file(const SurveyedFile& file, bundle::ByteSource& source);
  void rewrite_text(const SurveyedFile& file, Content& content, const ByteSink& sink);
  void rewrite_dump(const SurveyedFile& file, Content& content, const ByteSink& sink);
  void write_records();
  FilePlan plan_of(const SurveyedFile& file) const;
  std::string sanitized_name(const std::string& name);
  void merge(RewriteCounts tally, const SieveTally& sifted);

  const RedactionRequest& request_;
  const Survey& survey_;
  const Finder& finder_;
  const Rewriter& rewriter_;
  const ExcerptsByFile& excerpts_;
  base::ThreadPool& pool_;

  WordRules words_;
  Sieve sieve_;
  NeededLines needed_;
  std::set<std::uint64_t> progress_shapes_;
  std::unique_ptr<bundle::Writer> writer_;
  std::vector<std::string> parents_;
  std::map<std::string, std::string> names_;
  std::map<std::string, std::string> hosts_;  // of probes
  Review review_;
  std::mutex mutex_;  // for what follows
  RewriteCounts tally_;
  SieveTally sifted_;
  std::map<std::string, AliasMap::File> hashes_;
};

}  // namespace gpuforensics::redact
