#include "support/support.hpp"

namespace gpuforensics::test {

std::string source_path(const std::string& relative) {
  return SOURCE_ROOT + (relative.empty() ? "" : "/" + relative);
}

std::string build_path(const std::string& relative) {
  return BUILD_ROOT + (relative.empty() ? "" : "/" + relative);
}

}  // namespace gpuforensics::test
