#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>

#include "assess/catalogue.hpp"
#include "attribute/analysis.hpp"
#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "bundle/read/verify.hpp"
#include "fuzz/targets.hpp"
#include "io/names.hpp"
#include "render/report/report.hpp"
#include "render/terminal/timeline_views.hpp"
#include "render/terminal/verdict_text.hpp"
#include "scan/blocks.hpp"
#include "scan/byte_counts.hpp"
#include "support/redact_text.hpp"
#include "telemetry/detect/analyse.hpp"
#include "telemetry/detect/report_json.hpp"
#include "telemetry/formats/load.hpp"

namespace gpuforensics::fuzz {
namespace {

/// Low, so that the fuzzer spends its time on parsing and not on what the defaults allow.
constexpr base::Limits low_limits{
    .files = 200, .total_bytes = 8 * base::mib, .document_bytes = base::mib, .hosts = 2000, .ranks = 2000};

/// A file that lives in memory.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : file_(memfd_create("input", MFD_CLOEXEC)) {
    base::write_all(file_.get(), bytes, "input");
  }

  bundle::Input input() const {
    return {.paths = {"/proc/self/fd/" + std::to_string(file_.get())}, .limits = low_limits};
  }

 private:
  base::Fd file_;
};

std::map<std::string, std::string> split_files(std::string_view bytes) {
  std::map<std::string, std::string> files;
  std::string name = "job.log";
  while (!bytes.empty()) {
    const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    bytes.remove_prefix(line.size());
    if (line.size() > 9 && line.starts_with("==> ") && line.ends_with(" <==\n")) {
      name = bundle::safe_name(line.substr(4, line.size() - 9));
    } else {
      files[name] += line;
    }
  }
  return files;
}

bool has_control_codes(std::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](char c) { return c != '\n' && static_cast<unsigned char>(c) < ' '; });
}

}  // namespace

void tools(std::string_view bytes) {
  base::ThreadPool pool(1);
  for (const auto& [name, text] : split_files(bytes)) {
    bundle::PrefixedSource source(text);
    attribute::load_ruleset()->extractor->extract({.name = name}, source, low_limits, pool);
  }
}

void incidents(std::string_view bytes) {
  static const auto checks = assess::load_catalogue({});
  base::ThreadPool pool(1);
  attribute::Analyser analyser(attribute::load_ruleset(), low_limits, pool);
  for (const auto& [name, text] : split_files(bytes)) {
    bundle::PrefixedSource source(text);
    analyser.consumer()({.name = name}, source);
  }
  const attribute::Analysis analysis = analyser.finish({}, {});
  base::dump_json(attribute::to_json(analysis.verdict, true));
  require(!has_control_codes(render::verdict_text(analysis.verdict, {}) +
                             render::timeline_text(timeline(analysis.incident), analysis.verdict.endings,
                                                   analysis.incident, {})),
          "a log cannot drive the terminal");
  const render::ReportInput dossier{analysis, assess::evidence_matrix(analysis, *checks, {}),
                                    assess::triage(analysis, *checks),
                                    assess::drift_between_nodes(analysis, *checks)};
  render::ticket_markdown(dossier);
  render::report_html(dossier, {});
}

void archives(std::string_view bytes) {
  const MemoryFile file(bytes);
  base::ThreadPool pool(1);
  bundle::read_input(file.input(), pool, [](const bundle::Artifact& artifact, bundle::ByteSource& source) {
    const std::filesystem::path name(artifact.name);
    require(name.is_relative() && std::find(name.begin(), name.end(), "..") == name.end(),
            "a member's name stays below its folder");
    std::array<char, 4096> buffer{};
    while (source.read(buffer.data(), buffer.size()) > 0) continue;
  });
  bundle::verify(file.input(), {}, pool);
}

void metrics(std::string_view bytes) {
  const MemoryFile file(bytes);
  base::ThreadPool pool(1);
  const telemetry::Dataset dataset = telemetry::load(file.input(), {}, pool);
  telemetry::report_json(telemetry::analyse(dataset, {}, pool), true);
}

void redactor(std::string_view bytes) {
  static const redact::Policy policy = redact::load_policy();
  static const redact::Finder finder(policy);
  redact::AliasMap map{.key = std::string(32, 'k')};
  const std::string clean = redact::redact_text(finder, bytes, map);
  require(scan::count_line_feeds(clean) == scan::count_line_feeds(bytes), "redaction keeps line numbers");
  redact::format_alias_map(map);
}

}  // namespace gpuforensics::fuzz
