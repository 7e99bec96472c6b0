#include "redact/rewrite/outcome.hpp"

#include "base/json.hpp"

namespace gpuforensics::redact {
namespace {

using base::Json;

Json unlisted_json(const std::vector<RedactionOutcome::Unlisted>& items, std::string_view flag) {
  Json list = Json::array();
  for (const RedactionOutcome::Unlisted& item : items) {
    list.push_back({{"text", item.text},
                    {"count", item.count},
                    {"file", item.file},
                    {"line", item.line},
                    {"hide", item.hide_by.empty() ? Json() : Json::array({flag, item.hide_by})}});
  }
  return list;
}

void add_preview(Json& document, const RedactionOutcome& outcome) {
  Json& replacements = document["replacements"] = Json::array();
  for (const RedactionOutcome::Replacement& item : outcome.replacements) {
    replacements.push_back({{"class", name_of(item.what)},
                            {"value", item.value},
                            {"alias", item.alias},
                            {"places", item.places},
                            {"first_file", base::or_null(item.first_file)}});
  }
  Json& suspicious = document["suspicious"] = Json::array();
  for (const RedactionOutcome::Unlisted& item : outcome.suspicious) {
    suspicious.push_back({{"file", item.file}, {"line", item.line}, {"text", item.text}});
  }
  document["more_suspicious"] = outcome.more_suspicious;
  document["review"] = {{"last_words", unlisted_json(outcome.last_words, "--withhold")},
                        {"lines", unlisted_json(outcome.unlisted_lines, "--withhold")},
                        {"words", unlisted_json(outcome.unlisted_words, "--also")},
                        {"line_count", outcome.unlisted_line_count},
                        {"word_count", outcome.unlisted_word_count}};
}

}  // namespace

Json to_json(const RedactionOutcome& outcome) {
  Json counts = Json::object();
  for (std::size_t i = 0; i < class_count; ++i) {
    counts[std::string(name_of(static_cast<Class>(i)))] = {{"values", outcome.counts[i].values},
                                                           {"places", outcome.counts[i].places}};
  }
  Json left_out = Json::array();
  for (const RedactionOutcome::Omission& item : outcome.left_out)
    left_out.push_back({{"file", item.file}, {"why", item.why}, {"can_be_included", item.can_be_included}});
  Json cuts = Json::array();
  for (const RedactionOutcome::Cut& cut : outcome.cuts) {
    Json lines = Json::array();
    for (const LineRange& range : cut.lines) lines.push_back({{"first", range.first}, {"last", range.last}});
    cuts.push_back({{"file", cut.file}, {"lines", std::move(lines)}});
  }
  const bool is_compared = !outcome.dry_run && outcome.no_verdict.empty();
  Json document{{"schema", "gpuforensics.redact/1"},
                {"dry_run", outcome.dry_run},
                {"bundle", base::or_null(outcome.path)},
                {"id", base::or_null(outcome.id)},
                {"parents", outcome.parents},
                {"map", base::or_null(outcome.map_path)},
                {"bytes", outcome.dry_run ? Json() : Json(outcome.size)},
                {"files", outcome.files},
                {"replaced", std::move(counts)},
                {"kept", outcome.kept},
                {"left_out", std::move(left_out)},
                {"cuts", std::move(cuts)},
                {"input_damaged", outcome.input_damaged},
                {"verdict_unchanged", is_compared ? Json(outcome.differences.empty()) : Json()},
                {"verdict_summary", base::or_null(outcome.verdict)},
                {"verdict_differences", outcome.differences},
                {"hidden_serial", base::or_null(outcome.hidden_serial)}};
  if (outcome.dry_run) add_preview(document, outcome);
  return document;
}

}  // namespace gpuforensics::redact
