#include "redact/rewrite/sanitize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/system/file.hpp"
#include "base/system/output.hpp"
#include "io/tree.hpp"
#include "redact/rewrite/proof.hpp"
#include "redact/rewrite/sanitized_copy.hpp"

namespace gpuforensics::redact {
namespace {

namespace fs = std::filesystem;

void require_rereadable(const bundle::Input& input) {
  for (const std::string& path : input.paths) {
    std::error_code missing;
    const fs::file_status status = fs::status(path, missing);
    if (path != "-" && (missing || fs::is_regular_file(status) || fs::is_directory(status))) continue;
    throw base::Error(path == "-" ? "standard input" : path,
                      "it can be read only once, and redaction reads twice",
                      "Seal it first: ... | gpuforensics collect - -o raw.tar.zst, then redact raw.tar.zst.");
  }
}

/// A map that is already there has been read as one, and is extended.
base::Output alias_map_output(const RedactionRequest& request) {
  return {.path = request.map_path, .force = true};
}

/// Settles the two outputs' names, and fails now if they cannot be written.
void prepare_outputs(RedactionRequest& request) {
  if (request.output.empty()) request.output = bundle::default_bundle_path(request.input, true);
  if (request.map_path.empty()) request.map_path = default_map_path(request.output);
  if (request.map_path == "-" || bundle::leads_into(request.map_path, request.output)) {
    throw base::Error(request.map_path, "the alias map must be a file of its own, outside the bundle",
                      "Choose another name with --map.");
  }
  base::append(request.input.excluded, {request.output, request.map_path});
  if (request.dry_run) return;
  bundle::require_apart(request.input, request.output);
  base::require_writable(alias_map_output(request));
  const bundle::Writer trial({.path = request.output,
                              .force = request.force,
                              .sanitized = true,
                              .signing_key = request.signing_key});
  std::error_code ignored;
  if (const fs::path folder = fs::absolute(request.map_path, ignored).parent_path();
      !fs::is_directory(folder, ignored)) {
    throw base::Error(request.map_path, "its folder does not exist",
                      "Create it, or choose another name with --map.");
  }
}

std::optional<std::string> read_if_present(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) ? std::optional(base::read_file(path, base::gib)) : std::nullopt;
}

std::uint64_t stored_size(const std::string& path) {
  if (!fs::is_directory(path)) return fs::file_size(path);
  std::uint64_t size = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) size += entry.file_size();
  }
  return size;
}

/// Their aliases follow from the key, but only the map can turn them back.
void add_sifted_values(AliasMap& map, const SieveTally& sifted) {
  std::set<std::pair<Class, std::string>> known;
  for (const AliasMap::Identity& identity : map.identities) known.emplace(identity.what, identity.value);
  for (const auto& [value, aliased] : sifted.aliased) {
    if (!known.contains(value)) map.identities.push_back({value.first, value.second, aliased.alias});
  }
}

class Sanitizer {
 public:
  Sanitizer(const RedactionRequest& request, const Policy& policy, base::ThreadPool& pool)
      : request_(request),
        pool_(pool),
        finder_(policy),
        stored_map_(read_if_present(request.map_path)),
        earlier_(stored_map_ ? parse_alias_map(*stored_map_, request.map_path) : new_alias_map()),
        survey_(survey_input(request, finder_, pool)) {}

  RedactionOutcome run() {
    if (std::none_of(survey_.files.begin(), survey_.files.end(),
                     [](const auto& file) { return file.second.left_out.empty(); })) {
      throw base::Error("", "the input holds no file that can go into a sanitized bundle",
                        "Name the job's logs. To send a text file that is no evidence, add --include GLOB.");
    }
    write_copy();
    if (request_.max_size > 0 && !request_.dry_run) shrink_to_fit();
    describe();
    if (request_.dry_run) {
      copy_->review().report(outcome_);
    } else {
      check_and_commit();
    }
    return std::move(outcome_);
  }

 private:
  /// Nearly always once. It starts again only for values that rewriting itself brought to light.
  void write_copy() {
    for (;;) {
      copy_.reset();
      if (!rewriter_) rewriter_ = std::make_unique<Rewriter>(finder_, survey_.knowledge, earlier_);
      copy_ = std::make_unique<SanitizedCopy>(request_, survey_, finder_, *rewriter_, excerpts_, pool_);
      copy_->write();
      const std::size_t known = survey_.knowledge.size();
      survey_.knowledge.merge(std::move(copy_->tally().late));
      if (survey_.knowledge.size() == known) break;
      copy_.reset();
      rewriter_.reset();
    }
    if (request_.dry_run) return;
    const auto& parents = survey_.report.bundles;
    const bool is_partial = std::any_of(parents.begin(), parents.end(),
                                        [](const bundle::BundleInfo& info) { return info.partial; });
    outcome_.id = copy_->writer().seal(is_partial).bundles.at(0).id;
    outcome_.size = stored_size(copy_->writer().sealed_path());
  }

  void shrink_to_fit() {
    if (outcome_.size <= request_.max_size) return;
    const ExcerptPlanner planner(request_, survey_, pool_);
    for (int level = 0; level < ExcerptPlanner::levels; ++level) {
      excerpts_ = planner.plan(level);
      if (!excerpts_.empty()) write_copy();
      if (outcome_.size <= request_.max_size) return;
    }
    throw base::Error(
        "--max-size",
        fmt::format("the cited lines and each rank's start and end alone take {}, so nothing was written",
                    base::format_size(outcome_.size)),
        "Allow at least that much, or name fewer files.");
  }

  void describe_replacements() {
    const RewriteCounts& tally = copy_->tally();
    for (std::size_t i = 0; i < class_count; ++i) outcome_.counts[i].places = tally.removed[i];
    for (const Alias& alias : rewriter_->aliases().all()) {
      const std::uint64_t* places = base::lookup(tally.replaced, &alias);
      if (places == nullptr) continue;
      ++outcome_.counts[index_of(alias.what)].values;
      outcome_.counts[index_of(alias.what)].places += *places;
      if (!request_.dry_run) continue;
      const std::string value = alias.what == Class::secret
                                    ? fmt::format("******** ({} characters)", alias.value.size())
                                    : alias.spelling;
      outcome_.replacements.push_back(
          {alias.what, value, alias.alias, *places, shown_name(std::string(alias.first.file))});
    }
    outcome_.counts[index_of(Class::text)].places = copy_->sifted().withheld;
    for (const auto& [value, aliased] : copy_->sifted().aliased) {
      ++outcome_.counts[index_of(value.first)].values;
      outcome_.counts[index_of(value.first)].places += aliased.places;
      if (request_.dry_run)
        outcome_.replacements.push_back({value.first, value.second, aliased.alias, aliased.places});
    }
    std::stable_sort(outcome_.replacements.begin(), outcome_.replacements.end(),
                     [](const RedactionOutcome::Replacement& a, const RedactionOutcome::Replacement& b) {
                       return a.what < b.what;
                     });
  }

  /// The operator knows a file by its own name, unless that holds a secret.
  std::string shown_name(const std::string& name) const {
    RewriteCounts ignored;
    return rewriter_->holds_secret(name) ? rewriter_->rewrite_name(name, ignored) : name;
  }

  void describe() {
    outcome_.dry_run = request_.dry_run;
    outcome_.parents = copy_->parents();
    outcome_.files = copy_->hashes().size();
    outcome_.input_damaged = survey_.report.damaged;
    outcome_.no_verdict = survey_.no_verdict;
    describe_replacements();
    const Policy& policy = finder_.policy();
    for (std::size_t i = 0; i < class_count; ++i) {
      if (policy.kept_classes[i]) outcome_.kept.emplace_back(name_of(static_cast<Class>(i)));
    }
    outcome_.kept.insert(outcome_.kept.end(), policy.kept_values.begin(), policy.kept_values.end());
    for (const bundle::Record& record : survey_.report.records) {
      const bool is_missing = record.status == bundle::Record::Status::skipped ||
                              record.status == bundle::Record::Status::unreadable;
      if (is_missing) outcome_.left_out.push_back({shown_name(record.name), record.reason});
    }
    for (const auto& [name, file] : survey_.files) {
      const Excerpt* excerpt = base::lookup(excerpts_, name);
      if (!file.left_out.empty())
        outcome_.left_out.push_back({shown_name(name), file.left_out, file.can_be_included});
      if (excerpt != nullptr && excerpt->is_dropped)
        outcome_.left_out.push_back({shown_name(name), "it does not fit in --max-size"});
      if (excerpt != nullptr && !excerpt->is_dropped)
        outcome_.cuts.push_back({shown_name(name), excerpt->cuts});
    }
    if (!survey_.analysis || survey_.analysis->verdict.hardware_implicated != true) return;
    const std::string& serial = survey_.analysis->verdict.root_cause.gpu_serial;
    if (rewriter_->aliases().find(Class::serial, serial) != nullptr) outcome_.hidden_serial = serial;
  }

  void check_and_commit() {
    const std::optional<attribute::Verdict> verdict = prove_clean(
        copy_->writer().sealed_path(), request_,
        LeakSearch(survey_.knowledge, finder_.policy(), rewriter_->aliases()), rewriter_->aliases(), pool_);
    if (verdict) outcome_.verdict = verdict->summary;
    if (survey_.analysis) {
      std::map<std::string, std::string> uncut = copy_->names();
      std::erase_if(uncut, [&](const auto& name) { return excerpts_.contains(name.first); });
      outcome_.differences = verdict
                                 ? verdict_differences(survey_.analysis->verdict, *verdict, *rewriter_, uncut)
                                 : std::vector<std::string>{"no evidence is recognised any more"};
    }
    AliasMap map = rewriter_->aliases().map();
    add_sifted_values(map, copy_->sifted());
    map.bundles.push_back({outcome_.id, outcome_.parents});
    for (const auto& [name, file] : copy_->hashes()) {
      map.bundles.back().files.push_back(file);
      map.bundles.back().files.back().name = shown_name(name);
    }
    if (read_if_present(request_.map_path) != stored_map_) {
      throw base::Error(request_.map_path,
                        "another run changed this alias map meanwhile, so nothing was written",
                        "Run this again, one redaction at a time for each map.");
    }
    // The map comes first: a bundle whose aliases nobody can undo is of little use.
    base::write_output(alias_map_output(request_), format_alias_map(map));
    copy_->writer().commit();
    outcome_.path = request_.output;
    outcome_.map_path = request_.map_path;
  }

  const RedactionRequest& request_;
  base::ThreadPool& pool_;
  Finder finder_;
  std::optional<std::string> stored_map_;
  AliasMap earlier_;
  Survey survey_;
  ExcerptsByFile excerpts_;
  std::unique_ptr<Rewriter> rewriter_;
  std::unique_ptr<SanitizedCopy> copy_;
  RedactionOutcome outcome_;
};

}  // namespace

RedactionOutcome sanitize(RedactionRequest request, const Policy& policy, base::ThreadPool& pool) {
  require_rereadable(request.input);
  prepare_outputs(request);
  return Sanitizer(request, policy, pool).run();
}

}  // namespace gpuforensics::redact
