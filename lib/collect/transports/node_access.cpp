#include "collect/transports/node_access.hpp"

#include <fmt/core.h>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"

namespace gpuforensics::collect {
namespace {

/// The node read its clock between the question and the answer, so the quickest exchange bounds it best.
void measure_clock(Shell& shell, base::Duration timeout, NodeAccess& access) {
  constexpr int exchanges = 3;
  for (int i = 0; i < exchanges; ++i) {
    const base::Time asked = base::now();
    const auto answer = shell.ask_at_once("date +%s.%N", timeout);
    const base::Time answered = base::now();
    if (!answer) return;
    // A `date` that lacks %N gives whole seconds.
    const std::string_view text = base::trim(*answer);
    const bool is_precise = !text.empty() && base::is_digit(text.back()) && base::contains(text, ".");
    const auto seconds = base::parse_double(is_precise ? text : text.substr(0, text.find('.')));
    if (!seconds) return;
    const base::Duration half_step = is_precise ? base::Duration() : std::chrono::milliseconds(500);
    const base::Duration uncertainty = (answered - asked) / 2 + half_step;
    if (access.clock_offset && access.clock_uncertainty <= uncertainty) continue;
    access.clock_offset =
        asked + (answered - asked) / 2 - (base::Time(base::from_seconds(*seconds)) + half_step);
    access.clock_uncertainty = uncertainty;
  }
}

}  // namespace

NodeAccess find_node_access(Shell& shell, const Config& config) {
  NodeAccess access;
  measure_clock(shell, config.probe_timeout, access);
  const std::string answer = shell.query("describe_login", config.probe_timeout).value_or("");
  std::uint64_t bound = 0;
  for (const std::string_view line : base::lines(answer)) {
    const auto words = base::words(line);
    if (words.size() != 2) continue;
    if (words[0] == "user") access.uid = base::parse_int(words[1]).value_or(-1);
    if (words[0] == "vendor") access.gpu_vendors.emplace(words[1]);
    access.visible_gpus += line == "gpu visible" ? 1 : 0;
    access.hidden_gpus += line == "gpu hidden" ? 1 : 0;
    bound += line == "gpu bound" ? 1 : 0;
  }
  if (bound > access.visible_gpus) access.hidden_gpus = bound - access.visible_gpus;
  access.can_sudo = config.sudo && !access.is_root() && shell.ask("true", config.probe_timeout, true);
  return access;
}

Programs find_programs(Shell& shell, const NodeAccess& access, const std::string& job_settings,
                       const Context& context) {
  std::vector<std::string> names;
  for (const Probe& probe : context.catalogue.probes) base::append(names, probe.needs);
  base::sort_unique(names);
  const base::Duration timeout = context.config.probe_timeout;
  const std::string found =
      shell.query(job_settings + "find_programs " + command_line(names), timeout).value_or("");
  Programs programs;
  std::vector<std::string> vetting{"vet_programs", std::to_string(access.uid)};
  for (const std::string_view line : base::lines(found)) {
    const auto words = base::words(line);
    if (words.size() < 3 || (words[0] != "login" && !words[2].starts_with('/'))) continue;
    const std::string path(line.substr(static_cast<std::size_t>(words[2].data() - line.data())));
    programs[std::string(words[1])] = {.folder = path.substr(0, path.rfind('/')),
                                       .is_jobs = words[0] != "login"};
    if (path.starts_with('/')) vetting.push_back(fmt::format("{}={}", words[1], path));
  }
  const std::string vetted =
      access.can_sudo ? shell.query(command_line(vetting), timeout, true).value_or("") : "";
  for (const std::string_view line : base::lines(vetted)) {
    const auto words = base::words(line);
    Program* program = words.size() == 2 ? base::lookup(programs, words[1]) : nullptr;
    if (program != nullptr) program->for_root = words[0] == "found" ? Program::in_path : Program::trusted;
  }
  return programs;
}

ProcessTable list_processes(Shell& shell, const NodeAccess& access, const std::string& job_variable,
                            const Config& config) {
  const std::string call = command_line({"list_processes", job_variable});
  return parse_process_table(shell.query(call, config.probe_timeout, access.can_sudo).value_or(""));
}

}  // namespace gpuforensics::collect
