#include "fleet/verdict_files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "attribute/verdict/enum_names.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "fleet/stored.hpp"

namespace gpuforensics::fleet {
namespace {

/// Returns false at the end of the file.
bool read_more(const base::Fd& fd, const std::string& path, std::string& text) {
  const std::size_t old = text.size();
  if (old > base::Limits{}.document_bytes) {
    throw base::Error(path, "it is too large for one JSON document", "Write one verdict a line.");
  }
  text.resize(old + 64 * base::kib);
  text.resize(old + base::read_some(fd.get(), text.data() + old, text.size() - old, path));
  return text.size() > old;
}

/// The start of the file, up to the point where it shows itself to be JSON that holds a verdict.
bool starts_with_verdict(const base::Fd& fd, const std::string& path, std::string& head) {
  while (head.size() < base::mib && read_more(fd, path, head)) {
    const std::string decoded = base::decode_saved_text(head);
    const std::string_view text = base::trim(decoded);
    if (!text.empty() && text.front() != '{' && text.front() != '[') return false;
    if (base::contains(text, "\"gpuforensics.verdict")) return true;
  }
  return false;
}

void visit_document(const base::Json& document, const std::string& place, const VerdictVisitor& visit) {
  if (document.is_array()) {
    for (const base::Json& item : document) visit_document(item, place, visit);
    return;
  }
  if (base::json_text(document, "schema").starts_with("gpuforensics.verdict/")) {
    require_schema(document, "gpuforensics.verdict/1", "a verdict", place);
  }
  visit(attribute::verdict_from_json(document, place));
}

/// Finds where documents end, so that a file of many is never held whole, however they are laid out.
class DocumentSplitter {
 public:
  /// The length of the first whole document in `text`, or 0. Until then, `text` may only grow.
  std::size_t next(std::string_view text) {
    for (; at_ < text.size(); ++at_) {
      const char c = text[at_];
      if (quoted_) {
        quoted_ = escaped_ || c != '"';
        escaped_ = !escaped_ && c == '\\';
      } else if (c == '"') {
        quoted_ = true;
      } else if (c == '{' || c == '[') {
        ++depth_;
      } else if ((c == '}' || c == ']') && --depth_ <= 0) {
        return std::exchange(at_, 0) + 1;
      }
    }
    return 0;
  }

 private:
  std::size_t at_ = 0;
  int depth_ = 0;
  bool quoted_ = false;
  bool escaped_ = false;
};

bool is_verdict_file(const std::filesystem::directory_entry& entry) {
  std::error_code ignored;
  if (!entry.is_regular_file(ignored)) return false;
  const base::Fd fd(::open(entry.path().c_str(), O_RDONLY | O_CLOEXEC));
  std::string head;
  return fd && starts_with_verdict(fd, entry.path().string(), head);
}

bool is_bundle_name(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string name = path.filename().string();
  return name.ends_with(".tar.zst") || std::filesystem::exists(path / "bagit.txt", ignored) ||
         (name.ends_with(".tar.gz") && (base::contains(name, "RAW") || base::contains(name, "SANITIZED")));
}

/// For a cause other than the root cause. The verdict's domain and confidence are about the root cause, so
/// these come from the finding.
Culprit culprit_of_other_cause(const attribute::Finding& cause, attribute::Confidence at_most) {
  const auto own = attribute::enum_named(cause.details.get("confidence"), attribute::Confidence::high);
  Culprit culprit{&cause,
                  cause.domain.empty() ? "ambiguous" : cause.domain,
                  cause.sub_domain,
                  std::min(own.value_or(at_most), at_most),
                  {},
                  cause.time.utc()};
  if (cause.domain == "hardware" || (cause.domain == "fabric" && cause.sub_domain != "transport"))
    culprit.hardware_implicated = true;
  return culprit;
}

/// An ambiguous verdict doubts only the cause. If the driver demands a repair, the need for it is certain.
void trust_driver(Culprit& culprit) {
  if (culprit.domain != "ambiguous" || !is_demanded_by_driver(*culprit.finding)) return;
  culprit.confidence = attribute::Confidence::high;
  culprit.hardware_implicated = true;
}

}  // namespace

bool read_verdicts(const std::string& path, const VerdictVisitor& visit) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return false;
  const base::Fd fd = path == "-" ? base::Fd(::dup(STDIN_FILENO)) : base::open_file(path, O_RDONLY);
  std::string text;
  if (!starts_with_verdict(fd, path, text)) {
    if (path != "-" && std::filesystem::is_regular_file(path, ignored)) return false;
    throw base::Error(path, "it holds no verdict",
                      "Pipe in 'gpuforensics attribute INPUT --json', or name a file.");
  }
  if (base::contains(text, std::string_view("\0", 1))) {
    while (read_more(fd, path, text)) continue;
    text = base::decode_saved_text(text);
  }
  DocumentSplitter splitter;
  std::size_t count = 0;
  do {
    std::string_view rest = text;
    while (const std::size_t size = splitter.next(rest)) {
      const std::string place = ++count == 1 ? path : fmt::format("{}, document {}", path, count);
      visit_document(base::parse_json(rest.substr(0, size), place), place, visit);
      rest.remove_prefix(size);
    }
    text.erase(0, text.size() - rest.size());
  } while (read_more(fd, path, text));
  if (!base::trim(text).empty()) {
    throw base::Error(path, "it ends in the middle of a verdict", "Save or copy it again.");
  }
  return true;
}

std::vector<std::string> incidents_in(const std::string& path) {
  std::vector<std::string> kept;
  std::size_t others = 0;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(path, ignored)) {
    if (is_bundle_name(entry.path()) || is_verdict_file(entry)) {
      kept.push_back(entry.path().string());
    } else {
      ++others;
    }
  }
  // A verdict that was saved beside a job's logs does not make the folder an archive of incidents.
  if (kept.empty() || (kept.size() == 1 && others > 0)) return {path};
  std::sort(kept.begin(), kept.end(), base::natural_less);
  return kept;
}

std::vector<Culprit> culprits_of(const attribute::Verdict& verdict) {
  std::vector<Culprit> culprits{{&verdict.root_cause, verdict.domain, verdict.sub_domain, verdict.confidence,
                                 verdict.hardware_implicated, verdict.root_cause.time.utc()}};
  for (const attribute::Finding& other : verdict.other_causes) {
    culprits.push_back(culprit_of_other_cause(other, verdict.confidence));
    if (verdict.domain == "ambiguous") culprits.back().domain = "ambiguous";
  }
  const std::vector<std::string>& hosts = verdict.workload.hosts;
  for (Culprit& culprit : culprits) {
    if (!culprit.time) culprit.time = verdict.workload.end;
    const auto is_blamed = [&](const std::string& host) {
      return base::short_host(host) == base::short_host(culprit.finding->place.host);
    };
    culprit.is_in_job = hosts.empty() || std::any_of(hosts.begin(), hosts.end(), is_blamed);
    trust_driver(culprit);
  }
  return culprits;
}

std::vector<Culprit> culprits_of_all_attempts(const attribute::Verdict& verdict) {
  std::vector<Culprit> culprits = culprits_of(verdict);
  for (const attribute::AttemptGroup& group : verdict.other_attempts) {
    for (const attribute::Finding& cause : group.causes) {
      culprits.push_back(culprit_of_other_cause(cause, attribute::Confidence::high));
      trust_driver(culprits.back());
    }
  }
  return culprits;
}

std::vector<std::string> suspects_of(const attribute::Verdict& verdict,
                                     const std::vector<std::string>& nodes) {
  std::vector<std::string> named = verdict.exclude_hosts;
  for (const Culprit& culprit : culprits_of(verdict)) named.push_back(culprit.finding->place.host);
  for (const attribute::Finding& candidate : verdict.candidates) named.push_back(candidate.place.host);
  for (std::string& host : named) host = base::short_host(host);
  std::vector<std::string> suspects = nodes;
  std::erase_if(suspects, [&](const std::string& node) { return !base::has(named, base::short_host(node)); });
  return suspects;
}

bool is_demanded_by_driver(const attribute::Finding& finding) { return finding.details.has("demand"); }

bool is_repair(const attribute::Action& action) {
  constexpr std::array<std::string_view, 5> kinds{"reset", "reboot", "power_cycle", "reseat", "rma"};
  return base::has(kinds, action.kind);
}

}  // namespace gpuforensics::fleet
