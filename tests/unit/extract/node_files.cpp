#include "unit/extract/node_files.hpp"

#include <fmt/core.h>

#include "support/support.hpp"
#include "unit/extract/extract_text.hpp"

namespace gpuforensics::test {
namespace {

/// Leaves out empty parts.
std::string fact_line(const std::vector<std::string>& parts, const extract::Readings& readings = {}) {
  std::string line;
  for (const std::string& part : parts) line += part.empty() ? "" : part + " ";
  for (const auto& [name, reading] : readings.values) line += name + "=" + reading.value + " ";
  return line + "\n";
}

std::string text_of(const std::optional<base::PciAddress>& address) { return address ? address->text() : ""; }
std::string text_of(const std::optional<int>& number) { return number ? std::to_string(*number) : ""; }

std::string describe_devices(const std::string& host, const extract::NodeFacts& facts) {
  std::string out;
  for (const auto& gpu : facts.gpus) {
    out += fact_line({host, "gpu", text_of(gpu.index), text_of(gpu.pci), gpu.uuid, gpu.model}, gpu.readings);
  }
  for (const auto& count : facts.gpu_counts) out += fact_line({host, "count", std::to_string(count.count)});
  for (const auto* ports : {&facts.ports, &facts.fabric_ports}) {
    for (const auto& port : *ports) {
      out +=
          fact_line({host, "port", port.device, std::to_string(port.number), port.netdev, text_of(port.pci)},
                    port.readings);
    }
  }
  for (const auto& device : facts.pci_devices)
    out += fact_line({host, "pci", device.kind, device.address.text()}, device.readings);
  for (const auto& link : facts.interfaces) {
    out += fact_line({host, "interface", link.name, base::join(link.addresses, ",")}, link.readings);
  }
  return out;
}

std::string describe_software(const std::string& host, const extract::NodeFacts& facts) {
  std::string out;
  for (const auto& relation : facts.relations)
    out += fact_line({host, relation.from, "to", relation.to, relation.path});
  for (const auto& version : facts.versions)
    out += fact_line({host, "version", version.component, version.version});
  for (const auto& setting : facts.settings)
    out += fact_line({host, "setting", setting.name + "=" + setting.value});
  for (const auto& clock : facts.clocks) {
    out +=
        fact_line({host, "clock", clock.zone, clock.offset ? fmt::format("{}us", clock.offset->count()) : "",
                   clock.synchronised ? (*clock.synchronised ? "synchronised" : "adrift") : "", clock.boot_id,
                   clock.boot_time ? base::format_time(*clock.boot_time) : ""});
  }
  return out;
}

}  // namespace

std::string read_node_file(const std::string& name, const std::string& text) {
  const extract::Findings findings = extract_text(name, text);
  std::string out;
  for (const std::string& type : findings.types) out += fact_line({"type", type});
  for (const std::string& problem : findings.problems) out += fact_line({"problem", problem});
  for (const auto& [host, facts] : findings.nodes)
    out += describe_devices(host, facts) + describe_software(host, facts);
  for (const extract::Event& event : findings.events) {
    std::vector<std::string> parts{event.kind, fmt::format("line {}", event.citation.line),
                                   event.place.gpu ? "gpu " + text_of(event.place.gpu) : ""};
    for (const auto& [field, value] : event.fields) parts.push_back(fmt::format("{}={}", field, value));
    out += fact_line(parts);
  }
  return out;
}

void check_reader_cases(const std::vector<ReaderCase>& cases) {
  for (const ReaderCase& example : cases) {
    INFO(example.what);
    const std::string read = read_node_file(example.name, example.text);
    for (const std::string& part : example.has) CHECK_CONTAINS(read, part);
    for (const std::string& part : example.lacks) CHECK_LACKS(read, part);
    CHECK(read_node_file(example.name, base::replace_all(example.text, "\n", "\r\n")) == read);
    for (std::size_t size = 0; size < example.text.size(); size += 61) {
      CHECK_NOTHROW(read_node_file(example.name, example.text.substr(0, size)));
      CHECK_NOTHROW(read_node_file(example.name, example.text.substr(size)));
    }
  }
}

}  // namespace gpuforensics::test
