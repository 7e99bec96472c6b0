#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "redact/policy/match.hpp"

namespace gpuforensics::redact {

/// An IP address or an InfiniBand GID. An IPv4 address is held as RoCE holds it: ::ffff:a.b.c.d.
struct Address {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  static std::optional<Address> parse(std::string_view text);
  static Address from_ipv4(std::uint32_t value) { return {0, std::uint64_t{0xffff} << 32 | value}; }

  bool is_ipv4() const { return high == 0 && low >> 32 == 0xffff; }
  /// Loopback, multicast, a netmask or the like, which is the same at every site.
  bool is_universal() const;
  bool is_private_ipv4() const;
  /// Dotted for IPv4, and otherwise as RFC 5952 has it.
  std::string text() const;
  /// All 32 digits.
  std::string hex() const;

  bool operator==(const Address&) const = default;
};

/// The address in a name such as ip-10-0-0-1.
std::optional<Address> address_in_host_name(std::string_view name);

/// `alias` written in the way that `original`, the text of a match in `form`, writes its own value.
std::string respell(std::string_view original, ValueNotation form, const std::string& alias);

/// The keyed mapping of identifiers. The same key always gives the same aliases.
class Cipher {
 public:
  explicit Cipher(std::string key) : key_(std::move(key)), block_key_(hmac("addresses")) {}

  /// Two addresses share exactly as long a prefix as their aliases do (the Crypto-PAn construction).
  /// Private ranges map onto themselves, and last bytes of 0, 1, 254 and 255 stay.
  Address map(const Address& address) const;
  /// For a MAC's 12 digits or a GUID's 16. The maker's prefix stays, and the MAC, GUID and link-local
  /// address of one adapter still agree.
  std::string map_hardware(std::string_view digits) const;
  /// Digits for digits and letters for letters, from `alphabet` where that is given. It is not one-to-one:
  /// after a collision, ask again with the next `attempt`.
  std::string map_shape(std::string_view text, int attempt, std::string_view alphabet = {}) const;

  /// HMAC-SHA-256, as 32 bytes.
  std::string hmac(std::string_view message) const;

 private:
  /// Flips each of the `bits` low bits of `value` by a function of the bits above it, except where `fixed`
  /// has a one. The first free bit always flips, so nothing maps to itself.
  std::uint64_t permute(std::uint64_t value, int bits, std::uint64_t fixed, std::uint32_t tweak) const;
  std::uint64_t map_interface(std::uint64_t id) const;

  std::string key_;
  std::string block_key_;
};

}  // namespace gpuforensics::redact
