#include "serve/upload.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "base/text.hpp"
#include "serve/observations.hpp"
#include "serve/refusal.hpp"

namespace gpuforensics::serve {

Upload::Upload() : folder_(std::filesystem::temp_directory_path() / "gpuforensics-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw base::system_error("", "make a temporary folder", errno);
  file_ = base::open_file(path(), O_WRONLY | O_CREAT | O_EXCL);
}

Upload::~Upload() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

attribute::Verdict judge_upload(const std::string& path, bool is_observations,
                                const bundle::Overrides& overrides,
                                const std::shared_ptr<const attribute::Ruleset>& ruleset,
                                const base::Limits& limits) {
  base::ThreadPool pool(1);
  attribute::Analyser analyser(ruleset, limits, pool);
  const bundle::Consumer consume = analyser.consumer();
  try {
    bundle::InputReport report;
    if (is_observations) {
      for (const Observed& each : parse_observations(base::read_file(path, limits.document_bytes), limits)) {
        bundle::PrefixedSource source(each.text);
        consume(each.artifact, source);
      }
    } else {
      report = bundle::read_input({.paths = {path}, .limits = limits}, pool, consume);
    }
    return analyser.finish(std::move(report), overrides).verdict;
  } catch (const Refusal&) {
    throw;
  } catch (const base::Error& error) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    const auto hide = [&](std::string_view text) { return base::replace_all(text, folder, ""); };
    // An error about a limit names the flag that raises it.
    const bool is_limit = base::contains(error.what() + error.remedy(), "--max-");
    throw Refusal(is_limit ? HttpStatus::too_large : HttpStatus::unprocessable, hide(error.what()),
                  hide(error.remedy()));
  }
}

}  // namespace gpuforensics::serve
