#include "incident/nodes/node_view.hpp"

#include <algorithm>
#include <utility>

namespace gpuforensics::incident {
namespace {

using extract::Reading;

bool share_a_clock(const std::vector<const Reading*>& readings) {
  const auto kind = readings.front()->source.stamp.kind;
  return kind != base::Stamp::Kind::none &&
         std::all_of(readings.begin(), readings.end(),
                     [&](const Reading* reading) { return reading->source.stamp.kind == kind; });
}

bool share_a_file(const std::vector<const Reading*>& readings) {
  return std::all_of(readings.begin(), readings.end(), [&](const Reading* reading) {
    return reading->source.citation.file == readings.front()->source.citation.file;
  });
}

template <typename Text>
void fill_blank(Text& blank, const Text& value) {
  if (blank == Text{}) blank = value;
}

bool is_same_gpu(const extract::Place& place, const extract::Gpu& gpu) {
  if (place.pci && gpu.pci) return place.pci == gpu.pci;
  if (!place.gpu_uuid.empty() && !gpu.uuid.empty()) return place.gpu_uuid == gpu.uuid;
  return gpu.index && place.gpu == gpu.index;
}

void add_gpu_sample(NodeView& node, const extract::Gpu& gpu) {
  const bool is_named = gpu.pci || gpu.index || !gpu.uuid.empty();
  auto view = !is_named ? node.gpus.end()
                        : std::find_if(node.gpus.begin(), node.gpus.end(),
                                       [&](const GpuView& known) { return is_same_gpu(known.place, gpu); });
  if (view == node.gpus.end()) view = node.gpus.insert(view, {{node.host}, "", "", gpu.source});
  // A job's cgroup renumbers its GPUs from 0, so the highest index is the node's own.
  view->place.gpu = std::max(view->place.gpu, gpu.index);
  fill_blank(view->place.pci, gpu.pci);
  fill_blank(view->place.gpu_uuid, gpu.uuid);
  fill_blank(view->model, gpu.model);
  fill_blank(view->serial, gpu.serial);
  view->history.add(gpu.readings);
  view->samples.push_back(&gpu);
}

bool is_same_port(const PortView& view, const extract::Port& port) {
  if (!view.device.empty() && !port.device.empty())
    return view.device == port.device && view.number == port.number;
  if (!port.netdev.empty()) return view.netdev == port.netdev;
  if (port.pci) return view.place.pci == port.pci;
  if (const Reading* lid = port.readings.find("lid")) return view.history.text("lid") == lid->value;
  // A port that has no name, address or LID is matched only with a sample on the same line of another file.
  return view.place.nic.empty() && view.source.citation.file != port.source.citation.file &&
         view.source.citation.line == port.source.citation.line;
}

std::vector<PortView> view_ports(const std::string& host, const std::vector<extract::Port>& ports) {
  std::vector<PortView> views;
  std::map<std::pair<std::string, int>, std::size_t> by_device;
  // Named ports come first, so that the others find the LID or the interface that relates them to a name.
  for (const bool named : {true, false}) {
    for (const extract::Port& port : ports) {
      if (port.device.empty() == named) continue;
      const auto is_it = [&](const PortView& view) { return is_same_port(view, port); };
      const std::size_t at =
          named ? by_device.try_emplace({port.device, port.number}, views.size()).first->second
                : std::find_if(views.begin(), views.end(), is_it) - views.begin();
      if (at == views.size()) views.push_back({{host}, port.device, port.number, "", port.source});
      PortView& view = views[at];
      fill_blank(view.netdev, port.netdev);
      fill_blank(view.place.pci, port.pci);
      view.place.nic = view.device.empty() ? view.netdev : view.device;
      view.history.add(port.readings);
    }
  }
  for (PortView& view : views) view.history.sort();
  return views;
}

}  // namespace

double number_in(const Reading* reading) { return base::parse_double(reading->value).value_or(0); }

void DeviceHistory::add(const extract::Readings& readings) {
  for (const auto& [name, reading] : readings.values) readings_[name].push_back(&reading);
}

void DeviceHistory::sort() {
  for (auto& entry : readings_) {
    std::vector<const Reading*>& readings = entry.second;
    const bool by_time = share_a_clock(readings);
    const bool by_line = share_a_file(readings);
    // Files without times have no order. Counters only rise, so their values give one.
    std::stable_sort(readings.begin(), readings.end(), [&](const Reading* a, const Reading* b) {
      if (by_time && a->source.stamp.value != b->source.stamp.value)
        return a->source.stamp.value < b->source.stamp.value;
      if (by_line) return a->source.citation.line < b->source.citation.line;
      return std::pair(number_in(a), a->value) < std::pair(number_in(b), b->value);
    });
  }
}

std::vector<std::string_view> DeviceHistory::names() const {
  std::vector<std::string_view> names;
  names.reserve(readings_.size());
  for (const auto& entry : readings_) names.push_back(entry.first);
  return names;
}

const std::vector<const Reading*>& DeviceHistory::all(std::string_view name) const {
  static const std::vector<const Reading*> none;
  const auto* readings = base::lookup(readings_, name);
  return readings != nullptr ? *readings : none;
}

const Reading* DeviceHistory::latest(std::string_view name) const {
  return all(name).empty() ? nullptr : all(name).back();
}

const Reading* DeviceHistory::ever(std::string_view name) const {
  const auto& readings = all(name);
  const auto found =
      std::find_if(readings.rbegin(), readings.rend(), [](const Reading* r) { return r->value == "yes"; });
  return found == readings.rend() ? nullptr : *found;
}

std::string DeviceHistory::text(std::string_view name) const {
  const Reading* reading = latest(name);
  return reading != nullptr ? reading->value : "";
}

std::optional<double> DeviceHistory::number(std::string_view name) const {
  return base::parse_double(text(name));
}

std::optional<Growth> DeviceHistory::growth(std::string_view name) const {
  const auto& readings = all(name);
  if (readings.size() < 2) return std::nullopt;
  std::size_t first = readings.size() - 1;
  while (first > 0 && number_in(readings[first - 1]) <= number_in(readings[first])) --first;
  return Growth{number_in(readings.back()) - number_in(readings[first]), readings[first], readings.back()};
}

const extract::GpuCount* NodeView::gpu_count() const {
  const auto& counts = facts->gpu_counts;
  const auto most = std::max_element(counts.begin(), counts.end(),
                                     [](const auto& a, const auto& b) { return a.count < b.count; });
  return most == counts.end() ? nullptr : &*most;
}

std::vector<NodeView> view_nodes(const Incident& incident) {
  std::vector<NodeView> nodes;
  for (const auto& [host, facts] : incident.nodes) {
    NodeView& node = nodes.emplace_back(NodeView{host, &facts});
    for (const bool addressed : {true, false}) {
      for (const extract::Gpu& gpu : facts.gpus) {
        if (gpu.pci.has_value() == addressed) add_gpu_sample(node, gpu);
      }
    }
    for (GpuView& gpu : node.gpus) gpu.history.sort();
    node.ports = view_ports(host, facts.ports);
    node.fabric_ports = view_ports(host, facts.fabric_ports);
  }
  return nodes;
}

}  // namespace gpuforensics::incident
