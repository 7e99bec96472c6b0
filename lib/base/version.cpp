#include "base/version.hpp"

namespace gpuforensics::base {

std::string_view version() { return GPUFORENSICS_VERSION; }

}  // namespace gpuforensics::base
