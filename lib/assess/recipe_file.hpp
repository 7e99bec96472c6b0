#pragma once

#include <string>
#include <string_view>

#include "assess/recipe.hpp"

namespace gpuforensics::assess {

/// A field of the recipe that holds one value.
struct RecipeField {
  std::string_view name;
  std::string Recipe::*member;
  std::string_view hint;
};

inline constexpr RecipeField recipe_fields[] = {
    {"image", &Recipe::image, "the container image, by digest"},
    {"launch_command", &Recipe::launch_command, "the whole command, with each secret as ${NAME}"},
    {"nodes", &Recipe::nodes, "a hostlist, such as gpu[01-04]"},
    {"ranks_per_node", &Recipe::ranks_per_node, "a number"},
    {"gpu_mapping", &Recipe::gpu_mapping, "which GPU each local rank takes"},
    {"collective", &Recipe::collective, "the operation that failed, such as all_reduce"},
    {"collective_size", &Recipe::collective_size, "its size, in elements or bytes"},
    {"application", &Recipe::application, "the commit, or the package lock"},
    {"last_good_step", &Recipe::last_good_step, "the last step that finished"},
};

/// Reads what `recipe_yaml` wrote and an operator completed. Throws with the file and line of a mistake.
Recipe parse_recipe(std::string_view text, const std::string& file);

}  // namespace gpuforensics::assess
