#include "assess/subjects.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "assess/secrets.hpp"
#include "attribute/detectors/nodes/node_input.hpp"
#include "incident/nodes/port_use.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::assess {
namespace {

/// Of two values, neither is the usual one.
constexpr std::size_t fewest_for_a_median = 3;

namespace detectors = attribute::detectors;
using detectors::plain_number;
using incident::NodeView;

void add_history(Subject& subject, const incident::DeviceHistory& history) {
  for (const std::string_view name : history.names()) {
    const extract::Reading& latest = *history.latest(name);
    subject.fields.set(name, latest.value, latest.source);
    if (const auto growth = history.growth(name); growth && base::parse_double(latest.value)) {
      subject.fields.set("rise." + std::string(name), plain_number(growth->amount), latest.source);
    }
  }
}

/// For each number, the median of the subjects that agree in `likeness`, and how far this one is above it.
void add_peer_fields(std::vector<Subject>& subjects, const std::vector<std::string>& likeness) {
  const auto key_of = [&](const Subject& subject, const std::string& name) {
    std::string key = name;
    for (const std::string& field : likeness) key.append("\n").append(subject.fields.text(field));
    return key;
  };
  std::map<std::string, std::vector<double>> numbers;
  for (const Subject& subject : subjects) {
    for (const auto& [name, reading] : subject.fields.values) {
      if (const auto number = base::parse_double(reading.value))
        numbers[key_of(subject, name)].push_back(*number);
    }
  }
  std::map<std::string, double> medians;
  for (const auto& [key, values] : numbers) {
    if (values.size() >= fewest_for_a_median) medians[key] = base::median(values);
  }
  for (Subject& subject : subjects) {
    const extract::Readings own = subject.fields;
    for (const auto& [name, reading] : own.values) {
      const double* median = base::lookup(medians, key_of(subject, name));
      const auto number = base::parse_double(reading.value);
      if (median == nullptr || !number) continue;
      subject.fields.set("peer." + name, plain_number(*median), reading.source);
      subject.fields.set("above." + name, plain_number(*number - *median), reading.source);
    }
  }
}

Subject gpu_subject(const NodeView& node, const incident::GpuView& gpu) {
  const std::string name = gpu.place.gpu   ? std::to_string(*gpu.place.gpu)
                           : gpu.place.pci ? gpu.place.pci->text()
                                           : gpu.place.gpu_uuid;
  Subject subject{node.host, name.empty() ? "a GPU" : "GPU " + name};
  add_history(subject, gpu.history);
  subject.fields.set("model", gpu.model, gpu.source);
  for (const extract::PciDevice& device : node.facts->pci_devices) {
    if (device.address == gpu.place.pci)
      subject.fields.values.insert(device.readings.values.begin(), device.readings.values.end());
  }
  return subject;
}

std::vector<Subject> gpu_subjects(const NodeEvidence& evidence) {
  std::vector<Subject> subjects;
  for (const NodeView& node : evidence.nodes) {
    std::set<std::optional<base::PciAddress>> known;
    for (const incident::GpuView& gpu : node.gpus) {
      subjects.push_back(gpu_subject(node, gpu));
      known.insert(gpu.place.pci);
    }
    for (const extract::PciDevice& device : node.facts->pci_devices) {
      if (device.kind == "gpu" && known.insert(device.address).second) {
        subjects.push_back({node.host, "GPU " + device.address.text(), device.readings});
      }
    }
  }
  add_peer_fields(subjects, {"model"});
  return subjects;
}

std::vector<Subject> port_subjects(const NodeEvidence& evidence) {
  const incident::PortUse use(evidence.incident, evidence.attempt, evidence.nodes);
  std::vector<Subject> subjects;
  for (const NodeView& node : evidence.nodes) {
    for (const incident::PortView& port : node.ports) {
      Subject& subject =
          subjects.emplace_back(Subject{node.host, port.place.nic.empty() ? "a port" : port.place.nic});
      add_history(subject, port.history);
      subject.fields.set("name", port.place.nic, port.source);
      subject.fields.set("used", use.is_used(port) ? "yes" : use.is_spare(port) ? "no" : "", port.source);
      if (port.history.text("state") != "active") subject.fields.values.erase("rate");
    }
  }
  add_peer_fields(subjects, {"name"});
  return subjects;
}

/// Only those that are up and carry traffic between nodes.
std::vector<Subject> interface_subjects(const NodeEvidence& evidence) {
  std::vector<Subject> subjects;
  for (const NodeView& node : evidence.nodes) {
    for (const extract::Interface& interface : node.facts->interfaces) {
      if (interface.readings.text("state") != "up" || interface.name.starts_with("veth") ||
          interface.name.starts_with("docker"))
        continue;
      subjects.push_back({node.host, interface.name, interface.readings});
      subjects.back().fields.set("name", interface.name, interface.source);
    }
  }
  add_peer_fields(subjects, {"name"});
  return subjects;
}

void add_settings(Subject& subject, const NodeView* node) {
  if (node == nullptr) return;
  for (const extract::Setting* setting : settings_of(*node)) {
    const extract::Source source = source_without_secrets(setting->source);
    subject.fields.set(setting->name, setting_without_secrets(*setting), source);
    if (!base::contains(setting->name, ".")) subject.fields.set("variables", "yes", source);
  }
}

/// By its GPUs or, if no tool lists them, by its software.
bool has_amd_gpus(const NodeView& node) {
  if (!node.gpus.empty()) return node.gpus.front().history.text("vendor") == "amd";
  return std::ranges::any_of(node.facts->versions, [](const extract::Version& version) {
    return version.component == "amdgpu" || version.component == "rocm";
  });
}

void add_node_facts(Subject& subject, const NodeEvidence& evidence, const NodeView& node) {
  for (const auto& [component, versions] : incident::versions_of(evidence.incident, evidence.attempt, node)) {
    std::vector<std::string> texts;
    texts.reserve(versions.size());
    for (const extract::Version* version : versions) texts.push_back(version->version);
    base::sort_unique(texts, base::natural_less);
    subject.fields.set("version." + component, base::join(texts, ", "), versions.back()->source);
  }
  if (const extract::GpuCount* count = node.gpu_count()) {
    subject.fields.set("gpus", std::to_string(count->count), count->source);
  } else if (!node.gpus.empty() && node.gpus.front().place.gpu) {
    subject.fields.set("gpus", std::to_string(node.gpus.size()), node.gpus.front().source);
  }
  if (!node.gpus.empty()) subject.fields.set("model", node.gpus.front().model, node.gpus.front().source);
  if (has_amd_gpus(node)) subject.fields.set("vendor", "amd", {});
  if (!node.ports.empty())
    subject.fields.set("ports", std::to_string(node.ports.size()), node.ports.front().source);
}

/// How many ranks each host has, and the transport that they chose: "Socket" if any of them did.
void add_rank_fields(const incident::Attempt& attempt, std::map<std::string, Subject>& nodes) {
  for (const auto& entry : attempt.ranks) {
    const incident::RankInfo& rank = entry.second;
    Subject* node = nodes.size() == 1 ? &nodes.begin()->second : base::lookup(nodes, rank.place.host);
    if (node == nullptr) continue;
    const extract::Source source{rank.last_line};
    node->fields.set("ranks", plain_number(node->fields.number("ranks").value_or(0) + 1), source);
    if (node->fields.text("transport") != "Socket") node->fields.set("transport", rank.transport, source);
  }
  for (auto& entry : nodes) {
    extract::Readings& fields = entry.second.fields;
    if (!fields.number("ranks") || !fields.number("gpus")) continue;
    fields.set("spare_gpus", plain_number(fields.number("gpus").value() - fields.number("ranks").value()),
               fields.find("gpus")->source);
  }
}

std::vector<Subject> node_subjects(const NodeEvidence& evidence) {
  std::map<std::string, Subject> nodes;
  for (const std::string& host : evidence.hosts) nodes[host];
  for (const NodeView& node : evidence.nodes) nodes[node.host];
  for (auto& [host, subject] : nodes) {
    subject.host = host;
    // A batch script names no node, and sets its variables on all of them.
    add_settings(subject, evidence.node(""));
    add_settings(subject, evidence.node(host));
    if (const NodeView* node = evidence.node(host)) add_node_facts(subject, evidence, *node);
    subject.fields.set("job_nodes", evidence.attempt != nullptr ? std::to_string(evidence.hosts.size()) : "",
                       {});
    subject.fields.set("probed", evidence.is_probed(host) ? "yes" : "", {});
  }
  if (evidence.attempt != nullptr) add_rank_fields(*evidence.attempt, nodes);
  std::vector<Subject> subjects;
  subjects.reserve(nodes.size());
  for (auto& entry : nodes) subjects.push_back(std::move(entry.second));
  add_peer_fields(subjects, {"model"});
  return subjects;
}

Subject job_subject(const NodeEvidence& evidence) {
  Subject job;
  for (const NodeView& node : evidence.nodes) add_settings(job, &node);
  if (evidence.attempt == nullptr || !evidence.attempt->world_size) return job;
  const double ranks = *evidence.attempt->world_size;
  const auto& known = evidence.attempt->ranks;
  job.fields.set("ranks", plain_number(ranks),
                 {known.empty() ? extract::Citation{} : known.begin()->second.last_line});
  double model_parallel = 1;
  const extract::Reading* proof = nullptr;
  for (const char* name : {"parallel.context", "parallel.pipeline", "parallel.tensor"}) {
    const double size = job.fields.number(name).value_or(0);
    if (size < 1) continue;
    model_parallel *= size;
    proof = job.fields.find(name);
  }
  if (proof == nullptr) return job;
  const extract::Source source = proof->source;
  job.fields.set("model_parallel", plain_number(model_parallel), source);
  job.fields.set("ranks_left_over", plain_number(std::fmod(ranks, model_parallel)), source);
  return job;
}

}  // namespace

std::map<std::string, std::vector<Subject>> subjects_of(const NodeEvidence& evidence) {
  return {{"gpu", gpu_subjects(evidence)},
          {"port", port_subjects(evidence)},
          {"interface", interface_subjects(evidence)},
          {"node", node_subjects(evidence)},
          {"job", {job_subject(evidence)}}};
}

}  // namespace gpuforensics::assess
