#include <algorithm>

#include "base/cursor.hpp"
#include "scan/wrappers.hpp"

namespace gpuforensics::scan {
namespace {

bool is_first_speaker(const Line& line) {
  return !line.rank && !line.local_rank && !line.task && !line.pid && !line.from_kernel &&
         (!line.stamp || line.stamp.kind == base::Stamp::Kind::wall);
}

/// srun -l: "3: ", or "P1 3: " in a heterogeneous job, where the number is not the job's task id.
bool take_task_label(std::string_view& text, Line& line) {
  const bool component =
      base::take(text, "P") && base::take_number(text, 1, 3) && base::take_spaces(text) > 0;
  const auto task = base::take_number(text, 1, 7);
  if (!task || !base::take(text, ":") || !(text.empty() || text.front() == ' ')) return false;
  if (!component) line.task = base::numbered<base::Task>(task);
  return true;
}

/// "[gpu012:4121]" from Open MPI, or "[gpu012:4121 :0:4121]" from UCX. With a colon behind it, it comes from
/// a site's template for torchrun, and the number may be either kind of rank.
bool take_host_and_pid(std::string_view& text, Line& line) {
  const std::string_view host = base::take(text, "[") ? base::take_while(text, is_host_character) : "";
  const auto pid = !host.empty() && base::take(text, ":") ? base::take_number(text, 1, 8) : std::nullopt;
  base::take_while(text, [](char c) { return base::is_digit(c) || c == ':' || c == ' '; });
  const std::size_t dot = host.rfind('.');
  const bool is_source_file = dot != std::string_view::npos &&
                              base::contains(".py.cc.cpp.cu.hpp.go.rs.", std::string(host.substr(dot)) + ".");
  if (!pid || !base::take(text, "]") || is_source_file ||
      host.find_first_not_of("0123456789.") == std::string_view::npos) {
    return false;
  }
  const bool is_template = base::take(text, ":");
  const bool could_be_host =
      std::any_of(host.begin(), host.end(), base::is_digit) && !host.starts_with("rank");
  if (*pid < 10 && !(is_template && could_be_host)) return false;
  line.host = host;
  if (!is_template) line.pid = pid;
  return true;
}

/// "[1,11]<stderr>:" and PMIx's variants.
bool take_mpi_tag(std::string_view& text, Line& line) {
  if (!base::take(text, "[")) return false;
  base::take_while(text, [](char c) { return is_host_character(c) || c == '@'; });
  const auto rank = base::take(text, ",") ? base::take_number(text) : std::nullopt;
  if (!rank || !base::take(text, "]")) return false;
  Line tagged = line;
  if (text.starts_with('[') && !take_host_and_pid(text, tagged)) return false;
  if (!base::take(text, "<stdout>:") && !base::take(text, "<stderr>:") && !base::take(text, "<stddiag>:"))
    return false;
  line = tagged;
  line.rank = base::numbered<base::Rank>(rank);
  return true;
}

/// A "[Rank 3]" before these comes from PyTorch's process group, and counts within that group.
bool is_process_group_message(std::string_view message) {
  return base::starts_with_any(
      base::trim(message), {"Watchdog ", "NCCL ", "Some NCCL", "To avoid ", "Running collective", "Found ",
                            "ProcessGroup", "Heartbeat", "Caught collective"});
}

/// "[rank11]:", "[rank 11]" and "[Rank: 11/32]" give the global rank; torchrun's "[default3]:" the local one,
/// and its "[default3|11]:" both.
bool take_rank_tag(std::string_view& text, Line& line) {
  const std::string_view role =
      base::take(text, "[") ? base::take_while(text, [](char c) { return base::is_alpha(c) || c == '_'; })
                            : "";
  const bool is_rank = role == "rank" || role == "Rank" || role == "RANK";
  const bool spaced = is_rank && !base::take_while(text, [](char c) {
                                    return base::contains(": =-", {&c, 1});
                                  }).empty();
  const auto value = role.empty() ? std::nullopt : base::take_number(text, 1, 7);
  if (is_rank && base::take(text, "/")) base::take_number(text);
  const auto global = !is_rank && base::take(text, "|") ? base::take_number(text, 1, 7) : std::nullopt;
  if (!value || !base::take(text, "]")) return false;
  const bool has_colon = base::take(text, ":");
  if (!is_rank) {
    if (has_colon && global) line.rank = base::numbered<base::Rank>(global);
    if (has_colon) line.local_rank = base::numbered<base::LocalRank>(value);
    return has_colon;
  }
  if (spaced && (line.rank || is_process_group_message(text))) return false;
  // With "--role rank", torchrun's tee writes the local rank like this, and PyTorch's own prefix follows.
  if (line.rank && !line.local_rank && *line.rank != base::numbered<base::Rank>(value)) {
    line.local_rank = base::LocalRank{base::number(*line.rank)};
  }
  line.rank = base::numbered<base::Rank>(value);
  return true;
}

/// "(RayTrainWorker pid=4121, ip=10.0.0.12)", "(Worker_TP3 pid=4121)" or "(raylet)".
bool take_worker_tag(std::string_view& text, Line& line) {
  const std::size_t close = text.substr(0, 160).find(") ");
  if (!text.starts_with('(') || close == std::string_view::npos) return false;
  const std::string_view inside = text.substr(1, close - 1);
  const auto after = [inside](std::string_view key) {
    const std::size_t at = inside.find(key);
    return at == std::string_view::npos ? std::string_view() : inside.substr(at + key.size());
  };
  std::string_view pid = after("pid=");
  if (pid.empty() && !inside.starts_with("raylet")) return false;
  line.pid = base::take_number(pid);
  if (std::string_view address = after(" ip="); !address.empty())
    line.host = base::take_while(address, is_host_character);
  // With pipeline or data parallelism the name has more parts, and the TP number is not the global rank.
  std::string_view rank = inside.starts_with("Worker_TP") ? after("_TP") : after("VllmWorker rank=");
  if (const auto value = base::take_number(rank);
      value && (rank.starts_with(' ') || rank.starts_with("_EP"))) {
    line.rank = base::numbered<base::Rank>(value);
  }
  text.remove_prefix(close + 1);
  return true;
}

/// kubectl logs --prefix: "[pod/NAME/CONTAINER]".
bool take_pod_tag(std::string_view& text, Line& line) {
  const std::string_view pod = base::take(text, "[pod/") ? base::take_while(text, is_host_character) : "";
  if (pod.empty() || !base::take(text, "/")) return false;
  base::take_while(text, is_host_character);
  if (!base::take(text, "]")) return false;
  line.host = pod;
  return true;
}

bool names_a_device_or_file(std::string_view word) {
  const std::string_view ending = word.substr(std::min(word.rfind('.'), word.size()));
  return (!ending.empty() &&
          base::contains(".py.sh.cc.cpp.cu.so.log.txt.out.err.json.yaml.", std::string(ending) + ".")) ||
         base::starts_with_any(
             word, {"mlx",   "nvidia", "nvme", "eth",  "enp",  "ens",    "eno",   "ibp",  "ib0",
                    "ib1",   "ata",    "usb",  "bond", "nfs",  "python", "slurm", "rank", "step",
                    "epoch", "iter",   "sha",  "fp16", "bf16", "x86",    "cuda",  "ext4", "docker0"});
}

/// Such as "urllib3.exceptions.ReadTimeoutError".
bool names_a_python_class(std::string_view word) {
  const std::size_t dot = word.rfind('.');
  const std::string_view last = dot == std::string_view::npos ? "" : word.substr(dot + 1);
  return !last.empty() && base::is_upper(last.front()) &&
         std::any_of(last.begin(), last.end(), base::is_lower);
}

/// TorchX and NeMo-Run: "trainer/0 ". One replica's log can hold many nodes' lines, so the number says
/// nothing.
bool take_replica_label(std::string_view& text, Line& /*line*/) {
  const std::string_view role = base::take_while(text, is_host_character);
  return role.size() > 2 && base::take(text, "/") && base::take_number(text, 1, 4) &&
         (text.empty() || text.front() == ' ') && std::any_of(role.begin(), role.end(), base::is_alpha) &&
         !names_a_device_or_file(role);
}

/// pdsh and clush: "gpu07: ".
bool take_label(std::string_view& text, Line& line) {
  const std::string_view word = base::take_while(text, is_host_character);
  if (word.size() < 2 || !base::take(text, ":") || !(text.empty() || text.front() == ' ')) return false;
  const bool could_be_host =
      word.starts_with("HOST_") || word.starts_with("node-") ||
      (!base::is_upper(word.front()) && std::any_of(word.begin(), word.end(), base::is_digit));
  if (!could_be_host || names_a_device_or_file(word) || names_a_python_class(word)) return false;
  line.label = word;
  return true;
}

}  // namespace

bool take_speaker_wrapper(std::string_view& text, Line& line) {
  const auto attempt = [&](bool (*wrapper)(std::string_view&, Line&)) {
    std::string_view rest = text;
    if (!wrapper(rest, line)) return false;
    text = rest;
    return true;
  };
  if (line.from_kernel) return false;
  if (text.starts_with('(')) return attempt(take_worker_tag);
  if (text.starts_with('[')) {
    return attempt(take_rank_tag) || attempt(take_mpi_tag) || attempt(take_pod_tag) ||
           attempt(take_host_and_pid);
  }
  if (!is_first_speaker(line)) return false;
  const bool is_indented = text.data() != line.text.data() && !line.stamp;
  return attempt(take_task_label) || (text.data() == line.text.data() && attempt(take_replica_label)) ||
         (line.host.empty() && line.label.empty() && !is_indented && attempt(take_label));
}

bool take_nccl_wrapper(std::string_view& text, Line& line) {
  std::string_view rest = text;
  // nccl-tests can leave a cell such as "-1" directly before the prefix.
  if (base::take(rest, "-")) base::take_while(rest, base::is_digit);
  const std::string_view host = base::take_while(rest, is_host_character);
  const auto pid = !host.empty() && base::take(rest, ":") ? base::take_number(rest) : std::nullopt;
  if (!pid || !base::take(rest, ":") || !base::take_number(rest) || !base::take(rest, " [")) return false;
  const bool no_device = base::take(rest, "-");
  const auto device = base::take_number(rest, 1, 4);
  if (!device || !base::take(rest, "]")) return false;
  line.host = host;
  line.pid = pid;
  if (!no_device) line.cuda_device = static_cast<int>(*device);
  text = rest;
  return true;
}

}  // namespace gpuforensics::scan
