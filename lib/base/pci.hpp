#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace gpuforensics::base {

struct PciAddress {
  std::uint32_t domain = 0;
  std::uint8_t bus = 0;
  std::uint8_t device = 0;
  std::uint8_t function = 0;

  /// "0000:3b:00.0", "00000000:3B:00.0", "PCI:0000:3b:00" or "3b:00.0".
  static std::optional<PciAddress> parse(std::string_view text);
  /// NCCL's busId, such as "3b000".
  static std::optional<PciAddress> from_bus_id(std::string_view hex);

  /// "0000:3b:00.0".
  std::string text() const;
  auto operator<=>(const PciAddress&) const = default;
};

}  // namespace gpuforensics::base

template <>
struct std::hash<gpuforensics::base::PciAddress> {
  std::size_t operator()(const gpuforensics::base::PciAddress& pci) const noexcept {
    return std::uint64_t{pci.domain} << 24 | std::uint64_t{pci.bus} << 16 | std::uint64_t{pci.device} << 8 |
           pci.function;
  }
};
