#include "render/terminal/stack_text.hpp"

#include <fmt/core.h>

#include <vector>

#include "assess/catalogue_entries.hpp"
#include "render/terminal/assessment_text.hpp"

namespace gpuforensics::render {
namespace {

std::string stack_check_headline(const assess::StackCheck& check) {
  switch (check.status) {
    case assess::Health::fail:
      return "The stack breaks a constraint.";
    case assess::Health::warn:
      return "The stack breaks no constraint for certain, but there are warnings.";
    case assess::Health::unknown:
      return "No constraint is known to be broken, but not all of them could be checked.";
    default:
      return "The stack meets every constraint.";
  }
}

}  // namespace

std::string stack_check_text(const assess::StackCheck& check, const Terminal& terminal) {
  const std::string indent(9, ' ');
  std::string out = terminal.wrap("", stack_check_headline(check), Tone::strong) + "\n";
  for (const assess::ConstraintResult& result : check.constraints) {
    out += health_word(result.status, terminal) + terminal.paint(Tone::strong, result.title) + "\n";
    for (const assess::StackFinding& finding : result.findings) {
      const assess::ConstraintJudgement& judgement = finding.judgement;
      const bool is_fault = judgement.status > assess::Health::unknown;
      out += terminal.wrap(indent, describe(finding),
                           judgement.status == result.status ? Tone::plain : Tone::faint);
      if (is_fault && !judgement.source.file.empty())
        out += terminal.wrap(indent, fmt::format("{}:{}", judgement.source.file, judgement.source.line),
                             Tone::faint);
    }
    if (!result.advice.empty()) out += terminal.wrap(indent, result.advice, Tone::strong);
  }
  return out + "\n" +
         terminal.wrap(
             "", "The constraints' sources were read on " + check.days_read + ", and --json lists them.",
             Tone::faint);
}

std::string stack_choices_text(const assess::StackData& data, const Terminal& terminal) {
  std::vector<std::string> with_recipe;
  std::vector<std::string> only_checked;
  for (const assess::GpuEntry& gpu : data.gpus)
    gpu.nvlink.empty() ? only_checked.push_back(gpu.model) : with_recipe.push_back(gpu.id);
  const auto row = [](const char* flag, const std::vector<std::string>& values, const char* remark) {
    return std::vector<Terminal::Cell>{{flag, Tone::strong}, {base::join(values, ", ") + remark}};
  };
  std::string out = terminal.table(
      {row("--gpu", with_recipe, ""), row("--os", ids_of(data.systems), ""),
       row("--intent", assess::stack_intents, " (default: training)"),
       row("--platform", assess::stack_platforms, " (default: slurm)"),
       row("--fabric", assess::stack_fabrics, " (default: infiniband for training, none for inference)")});
  out += "\n" + terminal.wrap("", data.unsupported.empty() ? "Every combination has a recipe."
                                                           : "Every combination has a recipe, except that:");
  for (const assess::UnsupportedEntry& entry : data.unsupported) out += terminal.wrap("  - ", entry.because);
  if (!only_checked.empty())
    out += terminal.wrap("", "--check also knows: " + base::join(only_checked, ", ") + ".");
  return out + terminal.wrap("", "The sources were read on " + days_read(data) + ".", Tone::faint);
}

}  // namespace gpuforensics::render
