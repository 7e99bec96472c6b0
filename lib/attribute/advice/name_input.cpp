#include "attribute/advice/name_input.hpp"

#include "base/text.hpp"

namespace gpuforensics::attribute {

std::string command_for(const Action& action, const InputWords& input) {
  const std::string& marked = action.command_with_input;
  // A live collection would take the --job that picks from the input for a job to ask the scheduler about.
  const bool misreads_job =
      marked.starts_with("gpuforensics collect ") && base::contains(input.words, " --job ");
  if (marked.empty() || input.words.empty() || misreads_job) return action.command;
  if (!base::contains(marked, input_folder_mark)) return base::replace_all(marked, input_mark, input.words);
  return input.folder.empty() ? action.command : base::replace_all(marked, input_folder_mark, input.folder);
}

void name_input(const InputWords& input, Verdict& verdict) {
  verdict.input = input.words;
  for (Action& action : verdict.actions) action.command = command_for(action, input);
  for (Gap& gap : verdict.gaps)
    gap.command = command_for({.command = gap.command, .command_with_input = gap.command_with_input}, input);
}

}  // namespace gpuforensics::attribute
