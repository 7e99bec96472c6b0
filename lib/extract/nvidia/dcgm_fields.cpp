#include "extract/nvidia/dcgm_fields.hpp"

#include <utility>

#include "base/limits.hpp"

namespace gpuforensics::extract::node {

DcgmField dcgm_field(std::string_view metric) {
  static constexpr std::pair<std::string_view, DcgmField> renamed[] = {
      {"DCGM_FI_DEV_XID_ERROR", {"DCGM_FI_DEV_XID_ERRORS"}},
      {"DCGM_FI_DEV_GPU_TEMP_CELSIUS", {"DCGM_FI_DEV_GPU_TEMP"}},
      {"DCGM_FI_DEV_MEMORY_TEMP_CELSIUS", {"DCGM_FI_DEV_MEMORY_TEMP"}},
      {"DCGM_FI_DEV_BOARD_POWER_WATTS", {"DCGM_FI_DEV_POWER_USAGE"}},
      {"DCGM_FI_DEV_GPU_UTIL_RATIO", {"DCGM_FI_DEV_GPU_UTIL", 100}},
      {"DCGM_FI_DEV_SM_CLOCK_HERTZ", {"DCGM_FI_DEV_SM_CLOCK", 1e-6}},
      {"DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", {"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", 1000}},
      {"DCGM_FI_DEV_FB_USED_BYTES", {"DCGM_FI_DEV_FB_USED", 1.0 / base::mib}},
      {"DCGM_FI_DEV_PCIE_REPLAY_TOTAL", {"DCGM_FI_DEV_PCIE_REPLAY_COUNTER"}},
      {"DCGM_FI_DEV_ROW_REMAP_FAILED", {"DCGM_FI_DEV_ROW_REMAP_FAILURE"}},
      {"DCGM_FI_DEV_ROW_REMAP_UNCORRECTABLE_TOTAL", {"DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS"}},
      {"DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_TOTAL", {"DCGM_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL"}},
  };
  for (const auto& [name, field] : renamed) {
    if (name == metric) return field;
  }
  return {metric};
}

bool is_dcgm_blank(double value) {
  // From dcgm_structs.h. Each type has a blank, followed by "not found", "not supported" and "not permitted".
  // The text does not tell a value's type, so all other numbers count: 64-bit counters do pass the first two.
  constexpr double blank_int32 = 0x7ffffff0;
  constexpr double blank_double = 0x1p47;
  constexpr double blank_int64 = 9.2e18;  // 0x7ffffffffffffff0, however an export has rounded it
  constexpr double further_blanks = 3;
  const auto is_from = [&](double blank) { return value >= blank && value <= blank + further_blanks; };
  return is_from(blank_int32) || is_from(blank_double) || value >= blank_int64;
}

}  // namespace gpuforensics::extract::node
