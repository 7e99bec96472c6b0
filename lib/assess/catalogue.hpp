#pragma once

#include <memory>
#include <string>
#include <vector>

namespace gpuforensics::assess {

/// The evidence questions, the triage checks and what drift ignores, from matrices/assess/; and the
/// versions and constraints of matrices/stack/.
struct CheckCatalogue;

/// The built-in catalogue, with a site's files or folders laid over it. An entry whose id is taken replaces
/// the earlier one in its place, and any other comes last. Throws with the file and line of a mistake.
std::shared_ptr<const CheckCatalogue> load_catalogue(const std::vector<std::string>& paths = {});

}  // namespace gpuforensics::assess
