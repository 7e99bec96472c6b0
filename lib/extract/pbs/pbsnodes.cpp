#include <re2/re2.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/pbs/pbs.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

using PbsNodeAttributes = std::function<std::string(const std::string& name)>;

void report_pbs_node(std::string_view vnode, const PbsNodeAttributes& attribute, Citation citation,
                     Findings& findings) {
  findings.types.insert("pbs_nodes");
  const std::string state = attribute("state");
  const bool is_down = base::contains(state, "down");
  if (!is_down && !base::contains(state, "offline")) return;
  // Torque calls the comment a note.
  const std::string comment = attribute("comment") + attribute("note");
  report_batch_node({std::string(vnode.substr(0, vnode.find('['))), comment.empty() ? state : comment,
                     is_down, attribute("last_state_change_time")},
                    std::move(citation), "PBS", findings);
}

void read_pbsnodes_text(const Document& document, Findings& findings) {
  static const RE2 name_line(R"(\s*([A-Za-z0-9][\w.-]*(?:\[\d+\])?)\s*)");
  static const RE2 attribute_line(R"(\s*([\w.-]+) = (.*?)\s*)", RE2::Latin1);
  const SourceText text(document);
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string vnode;
    if (!RE2::FullMatch(text[i], name_line, &vnode)) continue;
    std::map<std::string, std::string> attributes;
    std::size_t state_line = i;
    for (std::string name, value; RE2::FullMatch(text[i + 1], attribute_line, &name, &value); ++i) {
      if (name == "state") state_line = i + 1;
      attributes[name] = value;
    }
    if (!attributes.contains("state") || !(attributes.contains("ntype") || attributes.contains("Mom")))
      continue;
    report_pbs_node(
        vnode, [&](const std::string& name) { return attributes[name]; }, text.cite(state_line), findings);
  }
}

void read_pbsnodes_json(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const SourceText text(document);
  std::size_t offset = 0;
  for (const auto& node : base::json_at(root, "nodes").items()) {
    offset = text.find("\"state\"", offset + 1);
    report_pbs_node(
        node.key(), [&](const std::string& name) { return base::json_text(node.value(), name); },
        text.cite_offset(offset), findings);
  }
}

bool is_pbsnodes_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"pbs_version\"") &&
         base::contains(head, "\"nodes\"") && base::contains(head, "\"state\"");
}

bool is_pbsnodes_text(std::string_view /*name*/, std::string_view head) {
  static const RE2 own(R"(\s*(?:[\w.-]+(?:\[\d+\])?\s*|[\w.-]+ =.*)|Node: .*)", RE2::Latin1);
  // Every file's head is asked, and the first node has these among its first attributes.
  constexpr std::size_t first_node_bytes = 4 * base::kib;
  return base::contains_any(head.substr(0, first_node_bytes), {"ntype = ", "Mom = "}) &&
         is_only_tool_output(
             head, [](std::string_view text) { return std::string(text); },
             [](std::string_view line) { return RE2::FullMatch(line, own); });
}

}  // namespace

void add_pbsnodes_readers(Readers& readers) {
  readers.documents.push_back({is_pbsnodes_json, read_pbsnodes_json});
  readers.documents.push_back({is_pbsnodes_text, read_pbsnodes_text});
  readers.sections.push_back({{" ntype = ", " Mom = "}, 64 * base::kib, read_pbsnodes_text});
}

}  // namespace gpuforensics::extract::job
