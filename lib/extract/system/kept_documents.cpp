#include <string>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

/// These files quote commands and failures, which the line patterns must not take for the job's own.
std::string_view kept_type(std::string_view head) {
  static const base::Regex recipe(R"((?m)^schema: *["']?gpuforensics\.recipe/)");
  static const base::Regex lock(R"((?m)^schema: *["']?gpuforensics\.lock/)");
  head = head.substr(0, 2 * base::kib);
  if (!base::contains(head, "gpuforensics.")) return {};
  if (head.starts_with('{') && base::contains(head.substr(0, 60), "\"gpuforensics.ledger/"))
    return "isolation_ledger";
  return recipe.find(head) ? "recipe" : lock.find(head) ? "lock" : "";
}

bool is_kept_document(std::string_view /*name*/, std::string_view head) { return !kept_type(head).empty(); }

void keep_document(const Document& document, Findings& findings) {
  const std::string type(kept_type(document.text));
  findings.types.insert(type);
  findings.job.documents.push_back({type, std::string(document.name), std::string(document.text)});
}

}  // namespace

void add_kept_documents(Readers& readers) { readers.documents.push_back({is_kept_document, keep_document}); }

}  // namespace gpuforensics::extract::node
