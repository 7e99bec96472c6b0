#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "base/regex.hpp"
#include "extract/nvidia/dcgm_result.hpp"
#include "extract/nvidia/dcgm_tally.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/json_lines.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Every text below `value`: dcgmi gives a message as a string, as objects, or wrapped into an array of
/// lines.
void gather_dcgm_text(const base::Json& value, std::vector<std::string>& texts) {
  if (value.is_string() && !value.get_ref<const std::string&>().empty())
    texts.push_back(base::json_text(value));
  if (!value.is_structured()) return;
  for (const base::Json& part : value) gather_dcgm_text(part, texts);
}

std::string dcgm_message(const base::Json& result) {
  std::vector<std::string> texts;
  for (const char* key : {"warnings", "errors", "overflow"})
    gather_dcgm_text(base::json_at(result, key), texts);
  return base::join(texts, " ");
}

/// Version 3.1 lists `gpu_ids`, 3.3 has `gpu_id`, and 4 has entities, which can also be CPUs or switches.
std::optional<std::vector<int>> dcgm_gpus(const base::Json& result) {
  const std::string group = base::json_text(result, "entity_group");
  if (!group.empty() && group != "GPU") return std::vector<int>();
  for (const char* key : {"gpu_ids", "gpu_id", "entity_id"}) {
    if (const std::string ids = base::json_text(result, key); !ids.empty()) return parse_gpu_list(ids);
  }
  return std::nullopt;
}

bool is_dcgm_trouble(std::string_view status) {
  return base::starts_with_any(base::lower(status), {"fail", "warn"});
}

/// Reads results wherever they stand, since each version of DCGM and each script around it nests them anew.
class DcgmWalk {
 public:
  DcgmWalk(const Document& document, Findings& findings, std::string_view type)
      : lines_(document), listing_(whole_listing(document, findings)), type_(type) {}

  /// `within` has the test and the GPUs that the enclosing objects name. True if trouble was reported.
  bool read(const base::Json& value, DcgmResult within) {
    if (!value.is_structured()) return false;
    if (const std::string name = base::json_text(value, "name"); !name.empty()) within.test = name;
    within.gpus = dcgm_gpus(value).value_or(within.gpus);
    if (const std::string error = base::json_text(value, "runtime_error"); !error.empty())
      listing_.add_event(type_, lines_.next("runtime_error"), "dcgm.not_run",
                         {{"message", base::shorten(error, longest_tool_message)}});
    bool reported = false;
    for (const auto& [key, part] : value.items()) {
      if (!is_summary(key)) reported |= read(part, value.is_object() ? named_by(key, within) : within);
    }
    // A summary repeats the trouble below it, and counts only where there was none.
    for (const auto& [key, part] : value.items()) {
      if (is_summary(key) && !reported) reported = read_summary(key, part, within);
    }
    if (reported && value.contains("value")) return true;
    return read_result(value, within) || reported;
  }

  void finish() const { report_skipped_tests(listing_, listed_); }

 private:
  static bool is_summary(std::string_view key) {
    return key == "test_summary" || key.starts_with("Overall ");
  }

  /// `dcgmi health` has a tree of keys: "GPU", its index, and then the watch.
  DcgmResult named_by(const std::string& key, DcgmResult within) const {
    if (type_ != "dcgm_health" || key == "children" || key == "body") return within;
    const auto index = small_number(key.substr(key.rfind(' ') + 1));
    if (index && (within.test == "GPU" || key.starts_with("GPU"))) within.gpus = {*index};
    if (!index && key != "Errors") within.test = key;
    return within;
  }

  bool read_summary(const std::string& key, const base::Json& summary, DcgmResult within) {
    if (key != "test_summary") within.test.clear();
    return summary.is_string() ? read_result(base::Json{{"status", summary}}, within) : read(summary, within);
  }

  bool read_result(const base::Json& object, DcgmResult result) {
    for (const char* key : {"status", "result", "value"}) {
      if (result.status.empty()) result.status = base::json_text(object, key);
    }
    if (result.status.empty()) return false;
    if (type_ == "dcgm_diag" && !result.test.empty()) listed_.push_back(result);
    const bool is_trouble = is_dcgm_trouble(result.status);
    if (!is_trouble && (result.status != "Pass" || result.test.empty() || std::exchange(has_passed_, true)))
      return false;
    result.line = lines_.next(result.status);
    result.message = dcgm_message(object);
    if (result.message.empty() && type_ == "dcgm_health") {
      std::vector<std::string> texts;
      gather_dcgm_text(base::json_at(object, "children"), texts);
      result.message = base::join(texts, " ");
    }
    add_dcgm_result(listing_, type_, result);
    return is_trouble;
  }

  JsonLines lines_;
  Listing listing_;
  std::string_view type_;
  std::vector<DcgmResult> listed_;
  bool has_passed_ = false;
};

bool is_dcgm_health(std::string_view head) {
  return base::contains(head, "\"Overall Health\"") && base::contains(head, "\"Health Monitor Report\"");
}

void read_dcgm_json(const Document& document, Findings& findings) {
  const base::Json parsed =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const std::string_view type = is_dcgm_health(document.text) ? "dcgm_health" : "dcgm_diag";
  findings.types.emplace(type);
  DcgmWalk walk(document, findings, type);
  walk.read(parsed, {});
  walk.finish();
}

/// The object that opens at the start of `text`, or all of `text` if it is cut short.
std::string_view leading_json_object(std::string_view text) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_quoted && text[at] == '\\') {
      ++at;
    } else if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && (text[at] == '{' || text[at] == '}')) {
      depth += text[at] == '{' ? 1 : -1;
      if (depth == 0) return text.substr(0, at + 1);
    }
  }
  return text;
}

/// dcgmi's JSON among other text, as in a prolog's log. One that is cut short can still show that a test
/// failed.
void read_embedded_dcgm_json(const Document& section, Findings& findings) {
  static const base::Regex opening(R"re(\{\s*"DCGM (?:GPU )?Diagnostic"\s*:)re");
  static const base::Regex failure(R"re("status"\s*:\s*"Fail")re");
  for (std::string_view rest = section.text; const auto found = opening.find(rest);) {
    const auto start = static_cast<std::size_t>((*found)[0].data() - section.text.data());
    const Document part{section.name, leading_json_object(section.text.substr(start)),
                        line_at(section, start).number, section.limits};
    rest = section.text.substr(start + part.text.size());
    if (base::try_parse_json(part.text, section.limits.nesting)) {
      read_dcgm_json(part, findings);
    } else if (const auto failed = failure.find(part.text)) {
      const ListingLine line =
          line_at(part, static_cast<std::size_t>((*failed)[0].data() - part.text.data()));
      add_dcgm_result(whole_listing(part, findings), "dcgm_diag", {line, "", "Fail"});
    }
  }
}

bool is_dcgm_json(std::string_view /*name*/, std::string_view head) {
  return job::starts_like_json(head) &&
         (is_dcgm_health(head) ||
          base::contains_any(head, {"\"DCGM Diagnostic\"", "\"DCGM GPU Diagnostic\""}));
}

}  // namespace

void add_dcgm_diag(Readers& readers) {
  readers.documents.push_back({is_dcgm_json, read_dcgm_json});
  readers.sections.push_back(
      {{"\"DCGM Diagnostic\"", "\"DCGM GPU Diagnostic\""}, base::mib, read_embedded_dcgm_json});
}

}  // namespace gpuforensics::extract::node
