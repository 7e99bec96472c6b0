#include "collect/transports/probe_runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"

namespace gpuforensics::collect {
namespace {

/// Enough for a probe's last complaint.
std::string end_of(const Scratch& bytes) {
  const std::uint64_t size = std::min<std::uint64_t>(bytes.size(), 512);
  return bytes.read({bytes.size() - size, size});
}

}  // namespace

ProbeRunner::ProbeRunner(Node& node, Shell& shell, const NodeAccess& access, std::string job_settings,
                         const Context& context)
    : node_(node),
      shell_(shell),
      access_(access),
      job_settings_(std::move(job_settings)),
      context_(context),
      programs_(find_programs(shell, access, job_settings_, context)),
      budget_(context.config.max_host_bytes - node.bytes_sent) {}

const Programs::value_type* ProbeRunner::program_for(const Probe& probe) const {
  for (const std::string& name : probe.needs) {
    const auto found = programs_.find(name);
    if (found != programs_.end() && (probe.phase == Phase::live || !found->second.is_jobs)) return &*found;
  }
  return nullptr;
}

/// Where the node shows no GPU, as after they have all left the bus, NVIDIA's are assumed.
bool ProbeRunner::is_missed_without_program(const Probe& probe) const {
  if (probe.optional) return false;
  const bool is_amd = access_.gpu_vendors == std::set<std::string>{"amd"};
  return probe.gpu.empty() || (probe.gpu == "amd") == is_amd;
}

bool ProbeRunner::can_run(const Probe& probe) {
  const auto skip = [&](Status status, std::string reason, std::string remedy) {
    context_.evidence.add_gap(as_gap(host_record(node_.name, probe.file, probe.id),
                                     probe.optional ? Status::skipped : status, std::move(reason),
                                     std::move(remedy)));
    return false;
  };
  // One image often serves both kinds of node, and the other vendor's tool would report a broken driver.
  const bool is_for_other_gpus =
      !probe.gpu.empty() && !access_.gpu_vendors.empty() && !access_.gpu_vendors.contains(probe.gpu);
  if (shell_.is_lost() || is_for_other_gpus) return false;
  if (budget_ == 0)
    return skip(Status::unreadable, "the node had sent all that its cap allows", "Raise --max-host-bytes.");
  if (probe.needs.empty()) return true;
  const auto* program = program_for(probe);
  if (program == nullptr) {
    const std::string& name = probe.needs.front();
    return is_missed_without_program(probe) &&
           skip(Status::unreadable, name + " is not in the node's PATH",
                fmt::format("Install {} there, or collect by a route that sees it (--via).", name));
  }
  if (base::has(node_.hung_programs, program->first)) {
    return skip(Status::skipped, fmt::format("not run, since {} had hung", program->first), "");
  }
  // With no GPU in sight the tool would report them as lost.
  const bool is_blind =
      program->first == "nvidia-smi" && access_.hidden_gpus > 0 && access_.visible_gpus == 0;
  if (is_blind && !probe.optional) node_.withheld.push_back(probe.what);
  return !is_blind ||
         skip(Status::unreadable, "the GPUs are hidden from this login by its cgroup or container",
              "Collect from inside the job, or ask the provider for " + probe.what + ".");
}

std::optional<ProbeOutput> ProbeRunner::run(const Probe& probe, Scratch bytes) {
  ProbeOutput output{host_record(node_.name, probe.file, probe.id), std::move(bytes), {}, {}};
  bundle::Record& record = output.record;
  const auto* program = program_for(probe);
  const bool as_root =
      probe.root && access_.can_sudo && (program == nullptr || program->second.for_root != Program::unsafe);
  std::string text = job_settings_ + probe.run;
  if (program != nullptr &&
      (as_root ? program->second.for_root == Program::trusted : program->second.is_jobs))
    text.insert(0, fmt::format("PATH=$PATH:{}\n", base::shell_quote(program->second.folder)));

  const base::Duration timeout = probe.timeout.value_or(context_.config.probe_timeout);
  const std::uint64_t before = output.bytes.size();
  const Shell::Reply reply =
      shell_.run({text, timeout, std::min(context_.config.max_file_bytes, budget_), as_root},
                 [&](std::string_view more) { output.bytes.append(more); });
  budget_ -= output.bytes.size() - before;
  output.taken = Clock::now();
  output.extents = {{0, output.bytes.size()}};
  record.command = as_root ? "sudo -n sh -c " + base::shell_quote(probe.run) : probe.run;
  record.duration = reply.duration;

  // Only a shell that still answers shows that the program hung, and not the node or the network.
  const bool is_lost = reply.end == Shell::Reply::End::timed_out && shell_.is_lost();
  switch (is_lost ? Shell::Reply::End::lost : reply.end) {
    case Shell::Reply::End::exited:
      if (reply.status == exit_nothing) {
        if (before == 0) return {};
        output.extents = {{0, before}};
      } else {
        judge_exit(probe, reply.status, as_root, output);
      }
      break;
    case Shell::Reply::End::timed_out:
      record = as_gap(record, Status::timed_out,
                      fmt::format("{} hung, and was abandoned after {}",
                                  program == nullptr ? "it" : program->first, base::format_duration(timeout)),
                      "Look for a stuck driver or file system there; --probe-timeout waits longer.");
      if (program != nullptr) node_.hung_programs.push_back(program->first);
      break;
    case Shell::Reply::End::too_large:
      record = as_gap(record, Status::damaged, "its output was cut at the size cap",
                      "Raise --max-file-bytes or --max-host-bytes.");
      break;
    case Shell::Reply::End::lost:
      record = as_gap(record, Status::unreadable,
                      context_.stopped() ? stopped_reason : "the connection ended while it ran", "");
      break;
  }
  return output;
}

void ProbeRunner::judge_exit(const Probe& probe, int status, bool was_root, ProbeOutput& output) {
  output.record.exit_status = status;
  if (status == 0) return;
  const std::string end = end_of(output.bytes);
  const std::size_t mark = end.rfind(gap_mark);
  if ((status != exit_restricted && status != exit_incomplete) || mark == std::string::npos) {
    output.record = as_gap(output.record, Status::failed,
                           complaint(end, fmt::format("it exited with status {}", status)), "");
    return;
  }
  output.extents = {{0, output.bytes.size() - (end.size() - mark)}};
  const std::string reason = complaint(end.substr(mark + gap_mark.size()), "");
  if (status == exit_incomplete) {
    // Not `damaged`: a flood of errors must not make the verdict on them partial.
    output.record = as_gap(output.record, Status::unreadable, reason, "");
    return;
  }
  node_.withheld.push_back(probe.what);
  node_.sudo_may_help |= probe.root && !access_.is_root() && !context_.config.sudo;
  output.record = as_gap(output.record, Status::unreadable, reason, root_remedy(probe, was_root));
}

std::string ProbeRunner::root_remedy(const Probe& probe, bool was_root) const {
  if (probe.root && access_.can_sudo && !was_root) {
    return fmt::format("Others can change that {}, so it was not run as root. Install it in /usr/local/bin.",
                       program_for(probe)->first);
  }
  if (access_.is_root() || access_.can_sudo) return fmt::format("Ask the provider for {}.", probe.what);
  return fmt::format(
      "{}, or ask the provider for {}.",
      context_.config.sudo ? "Allow sudo without a password there" : "Collect again with --sudo", probe.what);
}

void ProbeRunner::store(const ProbeOutput& output, const std::string& file) {
  bundle::Record record = output.record;
  record.name = host_record(node_.name, file, "").name;
  const Clock::time_point before = Clock::now();
  if (output.extents.front().size == 0 && record.status != Status::stored) {
    context_.evidence.add_gap(std::move(record));
  } else {
    context_.evidence.store(std::move(record), output.bytes, output.extents);
  }
  shell_.extend(Clock::now() - before);
}

}  // namespace gpuforensics::collect
