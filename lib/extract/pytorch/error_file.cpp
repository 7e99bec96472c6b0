#include "extract/pytorch/error_file.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// An exception's message can hold a whole tensor. This much is kept for the rules to match, and a few lines'
/// worth is quoted.
constexpr std::size_t longest_worker_error = 2000;
constexpr std::size_t longest_cited_error = 400;

bool is_error_file(std::string_view name, std::string_view head) {
  if (!starts_like_json(head) || !base::contains(head.substr(0, 32), "\"message\"")) return false;
  return base::contains(head, "\"extraInfo\"") || name.ends_with("error.json");
}

void read_error_file(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const bool nested = base::json_at(root, "message").is_object();
  const std::string message =
      base::shorten(base::json_text(root, nested ? "message.message" : "message"), longest_worker_error);
  const std::string stamp = base::json_text(root, "message.extraInfo.timestamp");

  const SourceText text(document);
  Citation citation = text.cite_offset(text.find("\"message\"", text.find("\"message\"") + 1));
  citation.text = base::shorten(message.substr(0, message.find('\n')), longest_cited_error);
  Event event =
      make_event("torchrun.error_file", std::move(citation), read_stamp(stamp), {{"message", message}});
  event.stamp_text = stamp;
  findings.types.insert("torchrun_error");
  findings.events.push_back(std::move(event));
}

}  // namespace

void add_error_file_readers(Readers& readers) {
  readers.documents.push_back({is_error_file, read_error_file});
}

}  // namespace gpuforensics::extract::job
