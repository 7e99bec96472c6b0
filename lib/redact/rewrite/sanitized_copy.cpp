#include "redact/rewrite/sanitized_copy.hpp"

#include <fmt/core.h>

#include <optional>

#include "attribute/rules/ruleset.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "extract/log/line_shape.hpp"
#include "extract/pytorch/pickle_ops.hpp"
#include "io/names.hpp"
#include "io/records.hpp"

namespace gpuforensics::redact {
namespace {

base::Error changed_meanwhile(const std::string& name) {
  return {name, "it changed between the two passes that redaction makes, so nothing was written",
          "Seal the input with 'gpuforensics collect' first, and redact that bundle."};
}

/// What was compressed is stored as text, and its name should say so.
std::string without_compression_suffix(std::string name) {
  for (const std::string_view suffix : {".gz", ".zst", ".bz2", ".xz", ".lz4"}) {
    if (name.ends_with(suffix) && base::base_name(name) != suffix) name.resize(name.size() - suffix.size());
  }
  return name;
}

std::string describe_cuts(const std::vector<LineRange>& cuts) {
  constexpr std::size_t most_listed = 100;
  std::vector<std::string> ranges;
  for (std::size_t i = 0; i < std::min(cuts.size(), most_listed); ++i) {
    ranges.push_back(fmt::format("{}-{}", cuts[i].first, cuts[i].last));
  }
  if (cuts.size() > most_listed) ranges.emplace_back("and more");
  return fmt::format("lines {} were cut to fit a size limit", base::join(ranges, ", "));
}

/// What the sieve must let through although no list has it: the values that the operator keeps, and the
/// aliases of serial numbers, which look like real ones.
std::vector<std::string> allowed_values(const Policy& policy, const LearnedValues& knowledge,
                                        const Aliases& aliases) {
  std::vector<std::string> allowed(policy.kept_values.begin(), policy.kept_values.end());
  for (std::size_t i = index_of(Class::host); i <= index_of(Class::serial); ++i) {
    if (!policy.kept_classes[i]) continue;
    for (const auto& [value, seen] : knowledge.values(static_cast<Class>(i))) allowed.push_back(value);
  }
  for (const Alias& alias : aliases.all()) {
    if (alias.what == Class::serial || alias.what == Class::uuid) allowed.push_back(alias.alias);
  }
  return allowed;
}

}  // namespace

SanitizedCopy::SanitizedCopy(const RedactionRequest& request, const Survey& survey, const Finder& finder,
                             const Rewriter& rewriter, const ExcerptsByFile& excerpts, base::ThreadPool& pool)
    : request_(request),
      survey_(survey),
      finder_(finder),
      rewriter_(rewriter),
      excerpts_(excerpts),
      pool_(pool),
      words_(finder.policy(), survey.knowledge,
             allowed_values(finder.policy(), survey.knowledge, rewriter.aliases())),
      sieve_(finder.policy(), words_, request.ruleset->extractor->matcher(), rewriter.aliases().map().key),
      needed_(survey.analysis ? needed_lines(*survey.analysis) : NeededLines()),
      review_(words_) {
  for (const std::string& line : needed_.progress) {
    RewriteCounts ignored;
    const std::string rewritten = rewriter.rewrite(line, ignored);
    progress_shapes_.insert(extract::shape_of(scan::unwrap(rewritten).message).hash);
  }
}

void SanitizedCopy::write() {
  choose_names();
  open_writer();
  const auto is_wanted = [&](const SurveyedFile& file) {
    const Excerpt* excerpt = base::lookup(excerpts_, file.artifact.name);
    return file.left_out.empty() && (excerpt == nullptr || !excerpt->is_dropped);
  };
  bundle::read_input(request_.input_for("Rewriting, pass 2 of 3"), pool_,
                     [&](const bundle::Artifact& artifact, bundle::ByteSource& source) {
                       const SurveyedFile* file = base::lookup(survey_.files, artifact.name);
                       if (file != nullptr && is_wanted(*file)) write_file(*file, source);
                     });
  for (const auto& [name, file] : survey_.files) {
    if (is_wanted(file) && !hashes_.contains(name)) throw changed_meanwhile(name);
  }
  write_records();
  tally_.count_hostlists();
}

std::string SanitizedCopy::sanitized_name(const std::string& name) {
  return sieve_.sift_name(rewriter_.rewrite_name(name, tally_), sifted_);
}

void SanitizedCopy::choose_names() {
  // In order, so that names which now collide get the same suffixes every time.
  bundle::ArtifactNames taken;
  for (const auto& [name, file] : survey_.files) {
    if (!file.left_out.empty()) continue;
    const std::string rewritten = without_compression_suffix(sanitized_name(name));
    names_[name] = taken.claim(bundle::safe_name(rewritten), file.artifact.origin);
    if (!hosts_.contains(file.artifact.host))
      hosts_[file.artifact.host] = rewriter_.rewrite_hosts(file.artifact.host, tally_);
  }
  for (const bundle::Record& record : survey_.report.records) {
    if (!names_.contains(record.name) && goes_out(survey_, record))
      names_[record.name] = sanitized_name(record.name);
  }
}

void SanitizedCopy::open_writer() {
  for (const bundle::BundleInfo& info : survey_.report.bundles) {
    if (!info.id.empty() && !base::has(parents_, info.id)) parents_.push_back(info.id);
  }
  bundle::Overrides overrides = survey_.overrides;
  overrides.job = sieve_.sift(rewriter_.rewrite(overrides.job, tally_), Treatment::record, sifted_);
  overrides.nodes = rewriter_.rewrite_hosts(overrides.nodes, tally_);
  overrides.clock_offsets.clear();
  for (const auto& [host, offset] : survey_.overrides.clock_offsets)
    overrides.clock_offsets[rewriter_.rewrite_hosts(host, tally_)] = offset;
  if (request_.dry_run) return;
  writer_ = std::make_unique<bundle::Writer>(bundle::WriteOptions{.path = request_.output,
                                                                  .force = request_.force,
                                                                  .sanitized = true,
                                                                  .parents = parents_,
                                                                  .overrides = std::move(overrides),
                                                                  .signing_key = request_.signing_key,
                                                                  .threads = pool_.threads()});
}

void SanitizedCopy::merge(RewriteCounts tally, const SieveTally& sifted) {
  const std::lock_guard lock(mutex_);
  tally_.merge(std::move(tally));
  sifted_.merge(sifted);
}

FilePlan SanitizedCopy::plan_of(const SurveyedFile& file) const {
  FilePlan plan = plan_for(finder_.policy(), file.artifact, file.traits);
  if (const auto* lines = base::lookup(needed_.lines, file.artifact.name)) plan.needed_lines = *lines;
  plan.progress_shapes = progress_shapes_;
  return plan;
}

void SanitizedCopy::write_file(const SurveyedFile& file, bundle::ByteSource& source) {
  const std::string& name = file.artifact.name;
  TeeSource surveyed(
      source, [](std::string_view) {}, file.size);
  Content content(surveyed);
  if (content.kind() != file.kind) throw changed_meanwhile(name);

  std::optional<bundle::Spool> spool;
  if (writer_) spool.emplace(writer_->spool());
  const ByteSink store = [&](std::string_view bytes) {
    if (spool) spool->write(bytes);
  };
  const Excerpt* excerpt = base::lookup(excerpts_, name);
  const Excerpt whole;
  Cutter cutter((excerpt != nullptr ? *excerpt : whole).cuts, store);
  if (file.kind == Content::Kind::dump) {
    rewrite_dump(file, content, store);
  } else {
    rewrite_text(file, content, [&](std::string_view text) { cutter.push(text); });
  }

  bundle::Stored stored;
  if (spool) {
    stored = writer_->add(
        {names_.at(name), file.artifact.origin, hosts_.at(file.artifact.host), file.artifact.mtime},
        std::move(*spool));
  }
  const std::lock_guard lock(mutex_);
  hashes_[name] = {name, stored.name, file.sha256, stored.sha256};
}

void SanitizedCopy::rewrite_text(const SurveyedFile& file, Content& content, const ByteSink& sink) {
  const FilePlan plan = plan_of(file);
  std::size_t written = 0;
  JudgedLines of_earlier_rounds;
  JudgedLines of_this_round;
  WindowRunner runner(pool_, {}, [&](const TextWindow& window) -> std::function<void()> {
    if (window.index >= file.windows.size() || file.windows[window.index].hash != hash_of(window.text)) {
      throw changed_meanwhile(file.artifact.name);
    }
    const SurveyedFile::Part& part = file.windows[window.index];
    const std::vector<Match> matches = part.matches ? part.matches->unpack() : file.find(finder_, window);
    RewriteCounts tally;
    SieveTally sifted;
    JudgedLines learned;
    std::string text = sieve_.sift(rewriter_.rewrite(window, matches, tally), part.first_line, plan,
                                   of_earlier_rounds, learned, sifted);
    merge(std::move(tally), sifted);
    if (request_.dry_run) review_.scan(file.artifact.name, part.first_line, text, plan.needed_lines);
    return [&, text = std::move(text), learned = std::move(learned), ends_round = window.ends_round()] {
      sink(text);
      if (++written == file.windows.size()) return;
      of_this_round.merge(learned);
      if (ends_round) of_earlier_rounds.merge(std::exchange(of_this_round, {}));
    };
  });
  TeeSource(content.source(), [&](std::string_view bytes) { runner.push(bytes); }).drain();
  runner.finish();
  if (written != file.windows.size()) throw changed_meanwhile(file.artifact.name);
}

void SanitizedCopy::rewrite_dump(const SurveyedFile& file, Content& content, const ByteSink& sink) {
  const std::optional<std::string> bytes = content.read_all(file.size);
  if (!bytes || hash_of(*bytes) != file.windows.at(0).hash) throw changed_meanwhile(file.artifact.name);
  RewriteCounts tally;
  SieveTally sifted;
  sink(extract::job::rewrite_pickle_strings(*bytes, file.artifact.name, [&](std::string_view text) {
    std::string sanitized = sieve_.sift(rewriter_.rewrite(text, tally), Treatment::free_text, sifted);
    if (request_.dry_run) review_.scan(file.artifact.name, 1, sanitized, {});
    return sanitized;
  }));
  merge(std::move(tally), sifted);
}

void SanitizedCopy::write_records() {
  std::vector<bundle::Record> records;
  std::uint64_t withheld = 0;
  for (bundle::Record record : survey_.report.records) {
    if (!goes_out(survey_, record)) {
      withheld += survey_.files.contains(record.name) ? 0 : 1;
      continue;
    }
    record.name = names_.at(record.name);
    record.original_name.clear();
    record.size.reset();
    record.host = rewriter_.rewrite_hosts(record.host, tally_);
    for (std::string* text : {&record.type, &record.command, &record.reason, &record.remedy}) {
      *text = sieve_.sift(rewriter_.rewrite(*text, tally_), Treatment::record, sifted_);
    }
    records.push_back(std::move(record));
  }
  for (const auto& [name, file] : survey_.files) {
    const Excerpt* excerpt = base::lookup(excerpts_, name);
    if (!file.left_out.empty()) {
      ++withheld;
    } else if (excerpt != nullptr && excerpt->is_dropped) {
      records.push_back(bundle::skipped_record(names_.at(name), "it was left out to fit a size limit"));
    } else if (excerpt != nullptr) {
      records.push_back({.name = names_.at(name), .reason = describe_cuts(excerpt->cuts)});
    }
  }
  if (withheld > 0) {
    records.push_back(bundle::skipped_record(
        "(withheld)",
        fmt::format("redaction left out {} that may not be safe to send", base::counted(withheld, "file"))));
  }
  if (!writer_) return;
  for (bundle::Record& record : records) writer_->add_record(std::move(record));
}

}  // namespace gpuforensics::redact
