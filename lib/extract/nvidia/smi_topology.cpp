#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

bool is_topology_path(std::string_view cell) {
  static const base::Regex path(R"(^(?:X|NV\d+|PIX|PXB|PHB|NODE|SYS|SOC|C2C)$)");
  return path.find(cell).has_value();
}

/// The header's devices, which come before "CPU Affinity". Words, not tabs, so that pasted text reads too.
std::vector<std::string_view> topology_columns(std::vector<std::string_view> cells) {
  std::size_t count = 0;
  while (count < cells.size() && cells[count] != "CPU") ++count;
  cells.resize(count);
  return cells;
}

void read_topology_row(const Source& source, const std::vector<std::string_view>& columns,
                       const std::vector<std::string_view>& cells, std::vector<TopologyLink>& relations) {
  const std::string from(cells.front());
  bool past_itself = false;
  for (std::size_t i = 0; i < columns.size() && is_topology_path(cells[i + 1]); ++i) {
    if (past_itself) relations.push_back({source, from, std::string(columns[i]), std::string(cells[i + 1])});
    past_itself |= cells[i + 1] == "X";
  }
  const std::size_t numa = columns.size() + 2;
  if (numa < cells.size() && base::is_digit(cells[numa].front())) {
    relations.push_back({source, from, "NUMA", std::string(cells[numa])});
  }
}

/// `nvidia-smi topo -m`. The matrix is symmetric, so only the GPUs' rows right of the diagonal are kept.
void read_smi_topology(const Listing& listing) {
  static const base::Regex legend(R"(^(NIC\d+): (\S+)$)");
  std::vector<std::string_view> columns;
  std::vector<TopologyLink> relations;
  std::map<std::string, std::string> nics;
  for (const ListingLine& line : listing.lines) {
    const std::vector<std::string_view> cells = base::words(line.text);
    if (const auto nic = legend.find(line.text)) {
      nics[std::string((*nic)[1])] = (*nic)[2];
    } else if (cells.size() < 2 || !cells.front().starts_with("GPU")) {
      continue;
    } else if (base::contains(line.text, "CPU Affinity")) {
      columns = topology_columns(cells);
    } else if (!columns.empty() && cells.size() > columns.size() && is_topology_path(cells[1])) {
      read_topology_row(listing.source(line), columns, cells, relations);
    }
  }
  for (TopologyLink& relation : relations) {
    if (const std::string* name = base::lookup(nics, relation.to)) relation.to = *name;
  }
  if (!relations.empty()) base::append(listing.facts("gpu_topology").relations, std::move(relations));
}

}  // namespace

void add_smi_topology(Readers& readers) {
  readers.sections.push_back({{"CPU Affinity"}, 32 * base::kib, each_listing<read_smi_topology>});
}

}  // namespace gpuforensics::extract::node
