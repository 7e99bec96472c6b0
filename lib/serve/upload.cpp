#include "serve/upload.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "serve/observations.hpp"
#include "serve/refusal.hpp"

namespace gpuforensics::serve {
namespace {

void require_time_left(Deadline deadline) {
  if (std::chrono::steady_clock::now() > deadline)
    throw Refusal(Status::analysis_timeout, "the analysis took too long",
                  "Send less, or raise the server's --timeout.");
}

/// Stops an analysis at its next read once time is up.
class TimedSource : public bundle::ByteSource {
 public:
  TimedSource(bundle::ByteSource& source, Deadline deadline) : source_(source), deadline_(deadline) {}

  std::size_t read(char* buffer, std::size_t size) override {
    require_time_left(deadline_);
    return source_.read(buffer, size);
  }

 private:
  bundle::ByteSource& source_;
  Deadline deadline_;
};

}  // namespace

Upload::Upload() : folder_(std::filesystem::temp_directory_path() / "gpuforensics-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw base::system_error("", "make a temporary folder", errno);
  file_ = base::open_file(path(), O_WRONLY | O_CREAT | O_EXCL);
}

Upload::~Upload() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

attribute::Verdict Upload::judge(bool is_observations, const bundle::Overrides& overrides,
                                 const std::shared_ptr<const attribute::Ruleset>& ruleset,
                                 const base::Limits& limits, Deadline deadline) const {
  base::ThreadPool pool(1);
  attribute::Analyser analyser(ruleset, limits, pool);
  const bundle::Consumer consume = [&analyser, deadline](const bundle::Artifact& artifact,
                                                         bundle::ByteSource& source) {
    TimedSource timed(source, deadline);
    analyser.consumer()(artifact, timed);
  };
  try {
    bundle::InputReport report;
    if (is_observations) {
      for (const Observed& each :
           parse_observations(base::read_file(path(), limits.document_bytes), limits)) {
        bundle::PrefixedSource source(each.text);
        consume(each.artifact, source);
      }
    } else {
      const auto on_progress = [deadline](std::uint64_t /*bytes*/) { require_time_left(deadline); };
      report = bundle::read_input(
          {.paths = {path()}, .job = overrides.job, .limits = limits, .on_progress = on_progress}, pool,
          consume);
    }
    require_time_left(deadline);
    return analyser.finish(std::move(report), overrides).verdict;
  } catch (const Refusal&) {
    throw;
  } catch (const base::Error& error) {
    const auto hide = [&](std::string_view text) { return base::replace_all(text, folder_ + '/', ""); };
    // An error about a limit names the flag that raises it.
    const bool is_limit = base::contains(error.what() + error.remedy(), "--max-");
    throw Refusal(is_limit ? Status::too_large : Status::unprocessable, hide(error.what()),
                  hide(error.remedy()));
  }
}

}  // namespace gpuforensics::serve
