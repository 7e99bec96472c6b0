#include <map>
#include <string>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

constexpr std::size_t longest_launch_command = 8 * base::kib;

/// The command that starts the ranks, in a batch script, in its trace or at a prompt.
void read_launch_command(const Listing& listing) {
  static const base::Regex launcher(
      R"(^(?:\++ )?((?:\w+=\S* +)*(?:(?:srun|mpirun|mpiexec|torchrun|deepspeed) +-.*|accelerate launch .*|python3? +-m torch\.distributed\..*)))");
  static const base::Regex tool(R"(nvidia-smi|gpuforensics|dcgmi|dmesg|ibstat|hostname|--pty)");
  const auto add = [&](const ListingLine& line, const std::string& command) {
    if (tool.find(command) || command.size() > longest_launch_command) return;
    // The command can hold secrets, so it is not repeated in the citation.
    listing.facts("launch_command")
        .settings.push_back({listing.source({line.number, "", line.stamp}), "launch.command", command});
  };
  if (launcher.find(listing.command) && !listing.lines.empty())
    add({listing.lines.front().number - 1}, std::string(listing.command));
  for (auto line = listing.lines.begin(); line != listing.lines.end(); ++line) {
    const auto found = launcher.find(line->text);
    if (!found) continue;
    const ListingLine& first = *line;
    std::string command((*found)[1]);
    while (command.ends_with('\\') && line + 1 != listing.lines.end()) {
      command.pop_back();
      command.append((++line)->text);
    }
    add(first, command);
  }
}

/// As Megatron, vLLM, SGLang and DeepSpeed print their arguments, and as their flags.
void read_parallel_sizes(const Listing& listing) {
  static const base::Regex size(
      R"((?:^|[^\w-]|--)(tensor|pipeline|context)[-_](?:model[-_])?parallel[-_]size['"]?(?: \.+ |[=: ]+)(\d{1,6})\b)");
  std::map<std::string_view, Setting> sizes;
  for (const ListingLine& line : listing.lines) {
    if (!base::contains(line.text, "parallel")) continue;
    for (std::string_view rest = line.text; const auto found = size.take(rest);) {
      const Source source = listing.source({line.number, (*found)[0], line.stamp});
      sizes.try_emplace((*found)[1],
                        Setting{source, "parallel." + std::string((*found)[1]), std::string((*found)[2])});
    }
  }
  for (const auto& entry : sizes) listing.facts("launch_command").settings.push_back(entry.second);
}

}  // namespace

void add_launch(Readers& readers) {
  readers.sections.push_back({{"srun -", "mpirun -", "mpiexec -", "torchrun -", "deepspeed -",
                               "accelerate launch ", "-m torch.distributed."},
                              longest_launch_command,
                              each_listing<read_launch_command>});
  readers.sections.push_back({{"_parallel_size", "-parallel-size"}, 64, each_listing<read_parallel_sizes>});
}

}  // namespace gpuforensics::extract::node
