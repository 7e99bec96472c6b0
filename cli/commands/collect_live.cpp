#include "cli/commands/collect_live.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/collect_choice.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/stop_request.hpp"
#include "collect/artifact_names.hpp"
#include "collect/run/collection.hpp"
#include "render/terminal/collection_text.hpp"

namespace gpuforensics::cli {
namespace {

std::vector<std::string> live_probe_ids(const std::string& list) {
  const std::string spaced = base::replace_all(list, ",", " ");
  const auto ids = base::words(spaced);
  return {ids.begin(), ids.end()};
}

collect::Config live_config(const CaptureFlags& common, const LiveFlags& live) {
  collect::Config config = collect::load_config(live.config);
  for (const auto& change : live.changes) change(config);
  if (!live.scheduler.empty()) config.scheduler = live.scheduler;
  if (!live.via.empty()) config.via = live.via;
  if (!common.input.paths.empty() && !live.wants_nodes()) config.via = "none";
  if (!live.loki.empty()) config.loki.set_url(live.loki);
  if (!live.prometheus.empty()) config.prometheus.set_url(live.prometheus);
  config.sudo |= live.sudo;
  config.allocate = live.allocate;
  config.only_probes = live_probe_ids(live.probes);
  base::append(config.skip_probes, live_probe_ids(live.skip_probes));
  base::append(config.paths, live.paths);
  return config;
}

/// What stays the same from one job to the next.
struct LiveSession {
  collect::Config config;
  collect::ProbeCatalogue catalogue;
  std::function<bool()> stopped;
};

struct LiveCapture {
  CaptureResult captured;
  collect::Summary summary;

  base::Json json() const {
    base::Json document = capture_json(captured);
    document["live"] = collect::to_json(summary);
    return document;
  }
};

/// A verdict on what has been collected so far, while the bundle is still open for more.
class InterimVerdict {
 public:
  explicit InterimVerdict(const InputFlags& flags)
      : flags_(flags),
        pool_(static_cast<unsigned>(flags.threads)),
        analyser_(attribute::load_ruleset(flags.rules), flags.limits, pool_) {}

  bundle::Consumer consumer() {
    return [this, consume = analyser_.consumer()](bundle::Artifact artifact, bundle::ByteSource& source) {
      if (!flags_.typed.job.empty()) artifact.job = flags_.typed.job;
      try {
        if (!finished_) consume(artifact, source);
      } catch (const std::exception&) {
        finished_ = true;
      }
    };
  }

  /// Nothing if the analysis fails, which must not cost the evidence. The final analysis reports why.
  std::optional<attribute::Verdict> finish(const collect::Evidence& evidence) {
    if (std::exchange(finished_, true)) return std::nullopt;
    try {
      return analyser_.finish({.records = evidence.records()}, flags_.overrides()).verdict;
    } catch (const std::exception&) {
      return std::nullopt;
    }
  }

 private:
  const InputFlags& flags_;
  base::ThreadPool pool_;
  attribute::Analyser analyser_;
  bool finished_ = false;
};

LiveCapture capture_live(CaptureFlags common, collect::Request request, const LiveSession& session) {
  if (request.scheduler != nullptr) {
    common.input.typed.job = request.scheduler->evidence_id(request.job.id);
  } else if (common.input.paths.empty()) {
    common.input.typed.job.clear();
  }
  if (request.is_from_list) common.input.typed.since = common.input.typed.until = "";
  collect::Evidence unused(nullptr, nullptr);
  collect::look_for_running_job(request, common.input.paths,
                                {session.config, session.catalogue, unused, session.stopped});
  if (request.unscheduled && common.input.typed.job.empty())
    common.input.typed.job = request.unscheduled->id();
  // Where something else describes the job, --nodes says only which of its nodes to probe.
  const bool is_described =
      request.scheduler != nullptr || !common.input.paths.empty() || !common.input.typed.job.empty();
  if (is_described && session.config.via != "none") common.input.typed.nodes.clear();
  collect::Summary summary;
  CaptureResult captured = capture(common, [&](bundle::Writer& writer, const bundle::Consumer& consume) {
    ProgressLine progress;
    collect::Evidence evidence(&writer, consume);
    const collect::Context context{session.config, session.catalogue, evidence, session.stopped,
                                   [&](const std::string& text) { progress.show(text); }};
    std::optional<InterimVerdict> interim;
    if (collect::may_revisit(request, context))
      evidence.add_consumer(interim.emplace(common.input).consumer());
    collect::Collection collection(request, context);
    collection.gather();
    if (interim && !context.stopped()) collection.revisit(interim->finish(evidence));
    summary = collection.summary();
    if (writer.file_count() == 0 && !summary.partial) throw collect::nothing_collected(evidence);
    return !summary.partial;
  });
  return {std::move(captured), std::move(summary)};
}

void print_live_plans(const std::vector<collect::Request>& requests, const LiveSession& session, bool json) {
  std::string text =
      "# A dry run: the scheduler was asked, no node or backend was, and nothing was written.\n";
  for (const collect::Request& request : requests) {
    collect::Evidence evidence(nullptr, nullptr);
    const collect::Context context{
        session.config, session.catalogue, evidence, {}, {}, [&](const std::string& command) {
          text += base::printable(command) + "\n";
        }};
    const std::string plan = collect::Collection(request, context).plan();
    for (const std::string_view line : base::lines(plan)) text += base::printable(line) + "\n";
  }
  json ? print_json({{"schema", "gpuforensics.collect_plan/1"}, {"script", text}}) : print(text);
}

/// A job that already has a bundle is left alone, so that this can run on a timer.
Exit collect_failed_jobs(CaptureFlags common, const std::vector<collect::Request>& requests,
                         const LiveSession& session) {
  const std::filesystem::path folder = common.output.empty() ? "." : common.output;
  if (std::error_code failure; std::filesystem::create_directories(folder, failure), failure) {
    throw base::system_error(folder, "create this folder for the bundles", failure.value());
  }
  base::Json jobs = base::Json::array();
  Exit exit = Exit::ok;
  for (const collect::Request& request : requests) {
    if (session.stopped()) {
      warn(fmt::format("Stopped with {} to go. Run it again for the rest.",
                       base::counted(requests.size() - jobs.size(), "job")));
      break;
    }
    common.output = folder / fmt::format("gpuforensics-{}-RAW.tar.zst", collect::safe_name(request.job.id));
    base::Json entry{{"job", request.job.id}, {"path", common.output}, {"status", "kept"}};
    std::string said = "It was collected before; --force replaces it.";
    try {
      if (common.force || !std::filesystem::exists(common.output)) {
        const LiveCapture result = capture_live(common, request, session);
        entry.update({{"status", "collected"}, {"collect", result.json()}});
        said = result.captured.analysis ? result.captured.analysis->verdict.summary : "There is no verdict.";
      }
      if (!common.json)
        print(render::failed_job_text(request.job.id, common.output, said, stdout_terminal()));
    } catch (const base::Error& error) {
      report({"job " + request.job.id, error.what(), error.remedy()});
      entry.update({{"status", "failed"}, {"path", nullptr}, {"error", error.what()}});
      exit = Exit::cannot;
    }
    jobs.push_back(std::move(entry));
  }
  if (common.json) {
    print_json({{"schema", "gpuforensics.collect_all/1"}, {"jobs", jobs}});
  } else if (requests.empty()) {
    print("No job failed in that time.\n");
  }
  return exit;
}

}  // namespace

Exit run_live_collect(const CaptureFlags& common, const LiveFlags& live) {
  if (live.print_env) {
    print(collect::recommended_environment());
    return Exit::ok;
  }
  LiveSession session{live_config(common, live)};
  session.catalogue = collect::load_catalogue(session.config);
  collect::Evidence unused(nullptr, nullptr);
  const collect::Context asking{session.config, session.catalogue, unused};
  std::vector<collect::Request> requests;
  if (live.all_failed) {
    requests = failed_job_requests(common, live, asking);
  } else if (std::optional<collect::Request> request = choose_request(common, live, asking)) {
    requests.push_back(std::move(*request));
  } else {
    return Exit::cannot;
  }
  for (const collect::Request& request : requests) {
    for (const bundle::Record& gap : request.gaps) warn(gap.reason + ". Going on without that.");
  }
  if (live.dry_run) {
    print_live_plans(requests, session, common.json);
    return Exit::ok;
  }

  session.stopped = [signalled = catch_stop_signals(), started = collect::Clock::now(),
                     limit = live.deadline] {
    return signalled() || (limit.count() > 0 && collect::Clock::now() - started >= limit);
  };
  if (live.all_failed) return collect_failed_jobs(common, requests, session);
  const LiveCapture result = capture_live(common, requests.front(), session);
  if (common.json) {
    print_json(result.json());
  } else {
    print(capture_text(result.captured) + render::collection_text(result.summary, stdout_terminal()));
  }
  return Exit::ok;
}

}  // namespace gpuforensics::cli
