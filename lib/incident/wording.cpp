#include "incident/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::incident {
namespace {

constexpr std::size_t most_ranges_named = 6;
constexpr std::size_t longest_host_list = 70;

template <typename Number>
std::string text_of(const std::optional<Number>& value) {
  return value ? std::to_string(static_cast<std::int64_t>(*value)) : "";
}

std::string on_host(const extract::Place& place) { return place.host.empty() ? "" : " on " + place.host; }

std::string name_process(const extract::Place& place) {
  if (place.rank) return fmt::format("rank {}{}", base::number(*place.rank), on_host(place));
  if (place.local_rank)
    return fmt::format("local rank {}{}", base::number(*place.local_rank), on_host(place));
  if (place.task) return fmt::format("task {}{}", base::number(*place.task), on_host(place));
  return (place.pid ? fmt::format("process {}", *place.pid) : "a process") + on_host(place);
}

std::string name_gpu(const extract::Place& place) {
  if (place.gpu && place.pci)
    return fmt::format("GPU {} ({}){}", *place.gpu, place.pci->text(), on_host(place));
  if (place.gpu) return fmt::format("GPU {}{}", *place.gpu, on_host(place));
  if (place.pci) return fmt::format("GPU {}{}", place.pci->text(), on_host(place));
  if (!place.gpu_uuid.empty()) return place.gpu_uuid + on_host(place);
  return place.rank ? "the GPU of " + name_process(place) : "a GPU" + on_host(place);
}

std::string name_adapter(const extract::Place& place) {
  if (!place.nic.empty()) return "port " + place.nic + on_host(place);
  return (place.pci && !place.rank ? "adapter " + place.pci->text() : "a network adapter") + on_host(place);
}

}  // namespace

std::string fill_template(std::string_view text, const FieldReader& field, bool* complete) {
  std::string out;
  std::size_t optional_from = std::string::npos;
  bool drop_optional = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const std::size_t close = c == '{' ? text.find('}', i) : std::string_view::npos;
    if (c == '\\' && i + 1 < text.size()) {
      out += text[++i];
    } else if (close != std::string_view::npos) {
      const std::string value = field(text.substr(i + 1, close - i - 1));
      drop_optional |= value.empty();
      if (value.empty() && optional_from == std::string::npos && complete != nullptr) *complete = false;
      out += value;
      i = close;
    } else if (c == '[' && optional_from == std::string::npos) {
      optional_from = out.size();
      drop_optional = false;
    } else if (c == ']' && optional_from != std::string::npos) {
      if (drop_optional) out.resize(optional_from);
      optional_from = std::string::npos;
    } else {
      out += c;
    }
  }
  return out;
}

std::optional<std::string> place_field(const extract::Place& place, std::string_view name) {
  if (name == "host") return place.host;
  if (name == "rank") return text_of(place.rank);
  if (name == "local_rank") return text_of(place.local_rank);
  if (name == "task") return text_of(place.task);
  if (name == "pid") return text_of(place.pid);
  if (name == "gpu") return text_of(place.gpu);
  if (name == "cuda_device") return text_of(place.cuda_device);
  if (name == "pci") return place.pci ? place.pci->text() : "";
  if (name == "gpu_uuid") return place.gpu_uuid;
  if (name == "nic") return place.nic;
  if (name == "peer") return place.peer;
  if (name == "who") return name_process(place);
  if (name == "device") return name_gpu(place);
  if (name == "adapter") return name_adapter(place);
  if (name == "node") return place.host.empty() ? "the node" : place.host;
  return std::nullopt;
}

std::string event_field(const PlacedEvent& event, std::string_view name) {
  if (const std::string_view own = event.fields.get(name); !own.empty()) return std::string(own);
  if (auto part = place_field(event.place, name)) return *part;
  return event.meaning != nullptr ? std::string(event.meaning->defaults.get(name)) : "";
}

std::string name_hosts(const std::vector<std::string>& hosts) {
  std::string list = base::format_hostlist(hosts);
  return list.size() > longest_host_list && hosts.size() > 1 ? base::counted(hosts.size(), "host") : list;
}

std::string name_group(const std::vector<base::Rank>& ranks, const std::vector<std::string>& hosts) {
  if (ranks.empty()) return name_hosts(hosts);
  return (ranks.size() == 1 ? "rank " : "ranks ") + base::format_ranks(ranks, most_ranges_named) +
         (hosts.size() == 1 ? " on " + hosts.front() : "");
}

std::string describe(std::string_view says, const FieldReader& first, const std::vector<base::Rank>& ranks,
                     const std::vector<std::string>& hosts, std::size_t gpus) {
  const bool several_hosts = hosts.size() > 1;
  const bool several_ranks = ranks.size() > 1;
  return fill_template(says, [&](std::string_view name) -> std::string {
    if (name == "who" && several_ranks) return name_group(ranks, hosts);
    if (name == "who" && several_hosts) return "processes on " + name_hosts(hosts);
    if ((name == "host" || name == "node") && several_hosts) return name_hosts(hosts);
    if (name == "device" && gpus > 1) return fmt::format("{} GPUs{}", gpus, on_host({.host = first("host")}));
    if (name == "device" && several_hosts) return "GPUs on " + name_hosts(hosts);
    if (name == "device" && several_ranks) return "the GPUs of " + name_group(ranks, hosts);
    if (name == "adapter" && several_hosts) return "ports on " + name_hosts(hosts);
    return first(name);
  });
}

std::string as_sentence(std::string clause) {
  if (clause.empty()) return clause;
  // Host and program names keep their case.
  const std::string_view word = std::string_view(clause).substr(0, clause.find(' '));
  constexpr std::string_view openings =
      " a an the rank ranks local task process processes port ports adapter one all no several every some "
      "this these its most half nodes nothing somebody connections ";
  if (base::contains(openings, " " + std::string(word) + " "))
    clause[0] = static_cast<char>(clause[0] - 'a' + 'A');
  return clause.ends_with('.') || clause.ends_with("…") ? clause : clause + ".";
}

}  // namespace gpuforensics::incident
