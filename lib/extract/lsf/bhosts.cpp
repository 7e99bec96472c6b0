#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// False if `status` is none of LSF's. A host that is closed only because it is full is in good order.
bool report_lsf_host(std::string_view host, std::string_view status, Citation citation, Findings& findings) {
  if (!base::starts_with_any(status, {"ok", "closed", "unavail", "unreach", "unlicensed"})) return false;
  findings.types.insert("lsf_nodes");
  // "unreach" and "closed_LIM" mean that one of LSF's two daemons there still answers.
  const bool is_down = status == "unavail";
  if (is_down || status == "unreach" ||
      base::starts_with_any(status, {"closed_Adm", "closed_Lock", "closed_LIM"}))
    report_batch_node({std::string(host), std::string(status), is_down}, std::move(citation), "LSF",
                      findings);
  return true;
}

void read_bhosts_text(const Document& document, Findings& findings) {
  const SourceText text(document);
  bool is_in_table = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::vector<std::string_view> words = base::words(text[i]);
    if (words.size() < 2) continue;
    if (words[0] == "HOST_NAME" && words[1] == "STATUS") {
      is_in_table = true;
    } else if (words[0] == "HOST" && base::trim(text[i + 1]).starts_with("STATUS ")) {
      const std::vector<std::string_view> row = base::words(text[i + 2]);
      if (!row.empty()) report_lsf_host(words[1], row[0], text.cite(i + 2), findings);
    } else if (is_in_table) {
      is_in_table = report_lsf_host(words[0], words[1], text.cite(i), findings);
    }
  }
}

void read_bhosts_json(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const SourceText text(document);
  std::size_t offset = 0;
  for (const base::Json& host : base::json_items(root, "RECORDS")) {
    offset = text.find("\"STATUS\"", offset + 1);
    report_lsf_host(base::json_text(host, "HOST_NAME"), base::json_text(host, "STATUS"),
                    text.cite_offset(offset), findings);
  }
}

bool is_bhosts_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"bhosts\"") &&
         base::contains(head, "\"HOST_NAME\"");
}

}  // namespace

void add_bhosts_readers(Readers& readers) {
  readers.documents.push_back({is_bhosts_json, read_bhosts_json});
  readers.sections.push_back({{" JL/U "}, base::mib, read_bhosts_text});
}

}  // namespace gpuforensics::extract::job
