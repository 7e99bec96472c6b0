#include "cli/shared/analysis.hpp"

#include <fmt/core.h>

#include <deque>
#include <filesystem>
#include <utility>

#include "attribute/advice/name_input.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "cli/framework/console.hpp"

namespace gpuforensics::cli {

namespace {

/// Warns on stderr of input that could not be read. A verdict lists that among its gaps, but a list of jobs
/// does not.
void warn_of_damage(const bundle::InputReport& report, bool with_unreadable) {
  constexpr int most_warnings = 5;
  int damaged = 0;
  for (const bundle::Record& record : report.records) {
    const bool is_trouble = record.status == bundle::Record::Status::damaged ||
                            (with_unreadable && record.status == bundle::Record::Status::unreadable);
    if (is_trouble && ++damaged <= most_warnings) warn(record.name + ": " + record.reason);
  }
  if (damaged > most_warnings) warn(fmt::format("{} more files are damaged", damaged - most_warnings));
}

/// The flags' INPUT, read to its end and ready to be judged.
struct ReadInput {
  explicit ReadInput(const InputFlags& flags, const WrapConsumer& wrap = {})
      : overrides(flags.overrides()),
        pool(static_cast<unsigned>(flags.threads)),
        ruleset(attribute::load_ruleset(flags.rules)),
        analyser(ruleset, flags.limits, pool) {
    bundle::Input input = flags.input();
    input.on_progress = progress.reading("Reading");
    // With --job, other jobs' files are left out before reading. The analysis could drop them afterwards, but
    // the caller's consumer could not.
    if (wrap && !overrides.job.empty() && bundle::can_be_read_again(input))
      attribute::narrow_to_job(input, overrides, ruleset, pool);
    report = bundle::read_input(input, pool, wrap ? wrap(analyser.consumer()) : analyser.consumer());
    progress.show("Joining the evidence");
  }

  ProgressLine progress;
  bundle::Overrides overrides;
  base::ThreadPool pool;
  std::shared_ptr<const attribute::Ruleset> ruleset;
  attribute::Analyser analyser;
  bundle::InputReport report;
};

}  // namespace

attribute::Analysis analyse(const InputFlags& flags, const WrapConsumer& wrap) {
  ReadInput read(flags, wrap);
  attribute::Analysis analysis = read.analyser.finish(std::move(read.report), read.overrides);
  warn_of_damage(analysis.incident.input, false);
  if (!analysis.verdict.sanitized) name_input_in_commands(flags, analysis.verdict);
  return analysis;
}

std::vector<attribute::JobSummary> summarise_jobs(const InputFlags& flags) {
  ReadInput read(flags);
  warn_of_damage(read.report, true);
  return read.analyser.summarise_jobs(std::move(read.report), read.overrides,
                                      [&](std::size_t done, std::size_t all) {
                                        read.progress.show(fmt::format("Judging: {} of {} jobs", done, all));
                                      });
}

void analyse_each_job(const InputFlags& flags, const std::function<void(attribute::Analysis&)>& visit) {
  ReadInput read(flags);
  warn_of_damage(read.report, true);
  read.progress.show("Judging each job");
  read.analyser.visit_jobs(std::move(read.report), read.overrides, visit);
}

void name_input_in_commands(const InputFlags& flags, attribute::Verdict& verdict) {
  if (flags.paths.empty() || !bundle::can_be_read_again(flags.input())) return;
  std::vector<std::string> words;
  words.reserve(flags.paths.size());
  for (const std::string& path : flags.paths) words.push_back(path.starts_with('-') ? "./" + path : path);
  if (!flags.typed.job.empty()) words.insert(words.end(), {"--job", flags.typed.job});
  base::append(words, flags.interpretation_words());
  for (std::string& word : words) word = base::shell_quote(word);
  std::error_code ignored;
  const bool is_one_folder = flags.paths.size() == 1 && verdict.bundle_id.empty() &&
                             std::filesystem::is_directory(flags.paths.front(), ignored);
  attribute::name_input({.words = base::join(words, " "), .folder = is_one_folder ? words.front() : ""},
                        verdict);
}

attribute::Analysis& keep_until_exit(attribute::Analysis analysis) {
  static auto* const kept = new std::deque<attribute::Analysis>;
  return kept->emplace_back(std::move(analysis));
}

}  // namespace gpuforensics::cli
