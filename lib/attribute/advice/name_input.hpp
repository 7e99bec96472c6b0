#pragma once

#include <string>
#include <string_view>

#include "attribute/verdict/verdict.hpp"

// Analysis does not know where its input lies. A command that names the input is therefore kept apart, with
// marks in place of the paths, until whoever knows them fills them in.
namespace gpuforensics::attribute {

inline constexpr std::string_view input_mark = "{input}";
inline constexpr std::string_view input_folder_mark = "{input_folder}";

/// The input as words for a shell.
struct InputWords {
  /// Its paths, and the flags that say how to read it.
  std::string words;
  /// Its path, if it is one folder.
  std::string folder;
};

/// The action's command that names the input, or its other one if `input` cannot be put into that.
std::string command_for(const Action& action, const InputWords& input);

/// Makes the commands of the verdict's actions and gaps name the input.
void name_input(const InputWords& input, Verdict& verdict);

}  // namespace gpuforensics::attribute
