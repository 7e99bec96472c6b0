#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("FUZZ_TARGET");
  gpuforensics::fuzz::run_target(target != nullptr ? target : "",
                                 {reinterpret_cast<const char*>(data), size});
  return 0;
}
