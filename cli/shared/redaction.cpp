#include "cli/shared/redaction.hpp"

#include <utility>

#include "attribute/analysis.hpp"
#include "base/text.hpp"
#include "cli/framework/console.hpp"
#include "redact/alias/alias_map.hpp"
#include "redact/rewrite/sanitize.hpp"

namespace gpuforensics::cli {

redact::RedactionOutcome sanitize(const InputFlags& flags, redact::RedactionRequest request,
                                  const redact::Policy& policy) {
  base::ThreadPool pool(static_cast<unsigned>(flags.threads));
  ProgressLine progress;
  request.input = flags.input();
  // The policy decides what is left out, and may include a file that is no evidence.
  request.input.text_screen = {};
  request.overrides = flags.overrides();
  request.ruleset = attribute::load_ruleset(flags.rules);
  request.input.on_progress = progress.reading("Finding the job's files");
  request.on_progress = [&](std::string_view pass, const bundle::ReadProgress& read) {
    progress.show(pass, read);
  };
  if (!request.overrides.job.empty() && bundle::can_be_read_again(request.input))
    attribute::narrow_to_job(request.input, request.overrides, request.ruleset, pool);
  redact::RedactionOutcome outcome = redact::sanitize(std::move(request), policy, pool);
  progress.clear();
  if (outcome.input_damaged)
    warn("Some of the input is corrupt or cut short. What could be read of it was used.");
  if (!outcome.differences.empty()) {
    warn("The sanitized bundle gives another verdict than the original: " +
         base::join(outcome.differences, "; ") +
         (outcome.cuts.empty()
              ? ". See what is replaced and left out with --dry-run, and adjust it with --keep."
              : ". A larger --max-size may keep what it rests on."));
  }
  return outcome;
}

redact::RedactionOutcome sanitize_collected(const CaptureFlags& flags, const std::string& raw) {
  // The bundle has kept what the flags said about the incident.
  const InputFlags bundle{.paths = {raw},
                          .limits = flags.input.limits,
                          .threads = flags.input.threads,
                          .rules = flags.input.rules};
  try {
    return sanitize(
        bundle,
        {.output = redact::sanitized_path_for(raw), .signing_key = flags.signing_key, .force = flags.force},
        redact::load_policy());
  } catch (const base::Error& error) {
    throw base::Error(error.place(), error.cause(), error.remedy() + " The raw bundle is complete: " + raw);
  }
}

}  // namespace gpuforensics::cli
