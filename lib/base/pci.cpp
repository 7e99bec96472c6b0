#include "base/pci.hpp"

#include <fmt/core.h>

#include "base/cursor.hpp"

namespace gpuforensics::base {

std::optional<PciAddress> PciAddress::parse(std::string_view text) {
  text = trim(text);
  take(text, "PCI:");
  const std::size_t dot = text.find('.');
  const auto parts = split(text.substr(0, dot), ':');
  if (parts.size() != 3 && (parts.size() != 2 || dot == std::string_view::npos)) return std::nullopt;
  const auto domain = parts.size() == 3 ? parse_hex(parts[0]) : 0;
  const auto bus = parse_hex(parts[parts.size() - 2]);
  const auto device = parse_hex(parts.back());
  const auto function = dot == std::string_view::npos ? 0 : parse_hex(text.substr(dot + 1));
  if (!domain || !bus || !device || !function || *domain > 0xffffffff || *bus > 0xff || *device > 0x1f ||
      *function > 7) {
    return std::nullopt;
  }
  return PciAddress{static_cast<std::uint32_t>(*domain), static_cast<std::uint8_t>(*bus),
                    static_cast<std::uint8_t>(*device), static_cast<std::uint8_t>(*function)};
}

std::optional<PciAddress> PciAddress::from_bus_id(std::string_view hex) {
  const auto id = parse_hex(hex);
  if (!id || *id >> 52 != 0) return std::nullopt;
  return PciAddress{static_cast<std::uint32_t>(*id >> 20), static_cast<std::uint8_t>(*id >> 12 & 0xff),
                    static_cast<std::uint8_t>(*id >> 4 & 0xff), static_cast<std::uint8_t>(*id & 0xf)};
}

std::string PciAddress::text() const {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace gpuforensics::base
