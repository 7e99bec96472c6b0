#include "cli/shared/capture.hpp"

#include <exception>
#include <memory>
#include <mutex>

#include "attribute/no_evidence.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/framework/console.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/redaction.hpp"
#include "render/terminal/bundle_text.hpp"
#include "render/terminal/redaction_text.hpp"
#include "render/terminal/verdict_text.hpp"

namespace gpuforensics::cli {
namespace {

bundle::WriteOptions capture_options(const CaptureFlags& flags, const bundle::Input& input) {
  bundle::WriteOptions options{.path = flags.output.empty()
                                           ? bundle::default_bundle_path(input, false, flags.input.typed.job)
                                           : flags.output,
                               .force = flags.force,
                               .overrides = flags.input.overrides(),
                               .signing_key = flags.signing_key,
                               .threads = static_cast<unsigned>(flags.input.threads)};
  bundle::require_apart(input, options.path);
  bundle::inherit_from(input, options);
  return options;
}

/// Picking one job's files takes two passes, and a pipe can be read only once. This copies piped input into a
/// temporary bundle, and points `input` at that.
std::unique_ptr<bundle::Writer> hold_piped_input(bundle::Input& input, const bundle::WriteOptions& options,
                                                 base::ThreadPool& pool) {
  const std::string beside = options.path.substr(0, options.path.find_last_not_of('/') + 1);
  auto held = std::make_unique<bundle::Writer>(
      bundle::WriteOptions{.path = beside + ".piped.tar.zst", .threads = options.threads});
  held->copy(input, pool, [](const bundle::Artifact&, bundle::ByteSource&) {});
  held->seal();
  input.paths = {held->sealed_path()};
  return held;
}

/// The analysis that runs while a bundle is written. If it fails, the bundle is still written.
class SideAnalysis {
 public:
  /// `job` is the one that the bundle is made for, or empty.
  SideAnalysis(std::shared_ptr<const attribute::Ruleset> ruleset, const base::Limits& limits,
               base::ThreadPool& pool, std::string job)
      : analyser_(std::move(ruleset), limits, pool), job_(std::move(job)) {}

  bundle::Consumer consumer() {
    return [this, consume = analyser_.consumer()](bundle::Artifact artifact, bundle::ByteSource& source) {
      // Gives the artifact the job that it will have when the sealed bundle is read, so that both verdicts
      // agree.
      artifact.job = job_.empty() ? std::nullopt : std::optional(job_);
      try {
        consume(artifact, source);
      } catch (...) {
        const std::lock_guard lock(mutex_);
        if (!failure_) failure_ = std::current_exception();
      }
    };
  }

  /// Warns instead of throwing, unless `needs_evidence` and there is none, or that of several jobs.
  std::optional<attribute::Analysis> finish(const bundle::InputReport& report, bool needs_evidence) {
    std::string reason;
    try {
      if (failure_) std::rethrow_exception(failure_);
      return analyser_.finish(report, report.bundles.front().overrides);
    } catch (const base::Error& error) {
      if (needs_evidence && is_refusal(error)) throw;
      reason = std::string(error.what()) + ". " + error.remedy();
    } catch (const std::exception& error) {
      reason = std::string("the analysis failed (") + error.what() + "). Please report it.";
    }
    warn("The evidence is kept, but there is no verdict: " + reason);
    return std::nullopt;
  }

 private:
  static bool is_refusal(const base::Error& error) {
    return dynamic_cast<const attribute::NoEvidence*>(&error) != nullptr ||
           dynamic_cast<const attribute::SeveralJobs*>(&error) != nullptr;
  }

  attribute::Analyser analyser_;
  std::string job_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace

CaptureResult capture(const CaptureFlags& flags, const Gather& gather) {
  ProgressLine progress;
  bundle::Input input = flags.input.input();
  input.on_progress = progress.reading("Finding the job's files");
  bundle::WriteOptions options = capture_options(flags, input);
  base::ThreadPool pool(options.threads);
  const auto ruleset = attribute::load_ruleset(flags.input.rules);
  input.excluded.push_back(options.path);
  std::unique_ptr<bundle::Writer> held;
  if (!flags.input.typed.job.empty() && !input.paths.empty()) {
    if (!bundle::can_be_read_again(input)) held = hold_piped_input(input, options, pool);
    attribute::narrow_to_job(input, options.overrides, ruleset, pool);
  } else if (!options.overrides.job.empty() && input.paths.size() > 1 && bundle::can_be_read_again(input)) {
    // What is added to one job's bundle must not be another job.
    bundle::Overrides typed = flags.input.overrides();
    attribute::narrow_to_job(input, typed, ruleset, pool);
  }
  bundle::Writer writer(options);
  SideAnalysis analysis(ruleset, input.limits, pool, options.overrides.job);
  const bundle::Consumer consume = analysis.consumer();

  input.on_progress = progress.reading("Collecting");
  writer.copy(input, pool, consume);
  progress.clear();
  const bool complete = !gather || gather(writer, consume);
  progress.show("Sealing the bundle");
  CaptureResult captured{.receipt = {.path = writer.path(),
                                     .files = writer.file_count(),
                                     .bytes = writer.byte_count(),
                                     .is_signed = !options.signing_key.empty(),
                                     .report = writer.seal(!complete)}};
  // Live evidence cannot be collected again, so the bundle is sealed before the analysis, which may be slow.
  if (gather) writer.commit();
  progress.show("Joining the evidence");
  captured.analysis = analysis.finish(captured.receipt.report, !gather);
  if (!gather) writer.commit();
  if (captured.analysis && !captured.analysis->verdict.sanitized) {
    // The bundle keeps the job, the zone and the clocks' offsets.
    name_input_in_commands({.paths = {captured.receipt.path}, .rules = flags.input.rules},
                           captured.analysis->verdict);
  }
  progress.clear();
  if (flags.redact) captured.sanitized = sanitize_collected(flags, captured.receipt.path);
  return captured;
}

base::Json capture_json(const CaptureResult& captured) {
  base::Json document = bundle::to_json(captured.receipt);
  document["verdict"] = captured.analysis ? attribute::to_json(captured.analysis->verdict) : base::Json();
  if (captured.sanitized) document["sanitized"] = redact::to_json(*captured.sanitized);
  return document;
}

std::string capture_text(const CaptureResult& captured) {
  const render::Terminal terminal = stdout_terminal();
  std::string receipt = render::receipt_text(captured.receipt, terminal);
  if (captured.sanitized) receipt += "\n" + render::redaction_text(*captured.sanitized, terminal);
  return captured.analysis ? receipt + "\n" + render::verdict_text(captured.analysis->verdict, terminal)
                           : receipt;
}

}  // namespace gpuforensics::cli
