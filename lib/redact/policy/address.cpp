#include "redact/policy/address.hpp"

#include <arpa/inet.h>
#include <endian.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <span>

#include "base/cursor.hpp"
#include "base/error.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// A prefix, aligned to the top of 64 bits.
struct Range {
  std::uint64_t prefix;
  int bits;

  int shared_bits(std::uint64_t value) const { return std::countl_zero(value ^ prefix); }
  bool holds(std::uint64_t value) const { return shared_bits(value) >= bits; }
};

constexpr Range ipv4_range(std::uint64_t prefix, int bits) { return {prefix << 32, bits}; }

constexpr std::array universal_ipv4{ipv4_range(0x00000000, 8), ipv4_range(0x7f000000, 8),
                                    ipv4_range(0xe0000000, 3), ipv4_range(0xa9fea9fe, 32)};
constexpr std::array private_ipv4{ipv4_range(0x0a000000, 8), ipv4_range(0xac100000, 12),
                                  ipv4_range(0xc0a80000, 16), ipv4_range(0x64400000, 10),
                                  ipv4_range(0xa9fe0000, 16)};
constexpr std::array special_ipv6{Range{0, 64}, Range{0x2000ULL << 48, 4}, Range{0xfd00ULL << 48, 8},
                                  Range{0xfe80ULL << 48, 64}, Range{0xff00ULL << 48, 8}};

bool any_holds(std::span<const Range> ranges, std::uint64_t value) {
  return std::any_of(ranges.begin(), ranges.end(), [&](const Range& range) { return range.holds(value); });
}

/// The top bits of `value` that must stay, so that nothing enters or leaves one of `ranges`.
std::uint64_t fixed_bits(std::span<const Range> ranges, std::uint64_t value) {
  int bits = 1;
  for (const Range& range : ranges) bits = std::max(bits, std::min(range.shared_bits(value) + 1, range.bits));
  return ~std::uint64_t{0} << (64 - bits);
}

std::string ipv6_text(const Address& address) {
  const std::array<std::uint64_t, 2> words{htobe64(address.high), htobe64(address.low)};
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(AF_INET6, words.data(), text.data(), text.size());
  return text.data();
}

[[noreturn]] void cipher_failed() {
  throw base::Error("", "OpenSSL cannot compute aliases", "Check that its default provider is available.");
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  const std::string terminated(text);
  std::uint32_t ipv4 = 0;
  if (::inet_pton(AF_INET, terminated.c_str(), &ipv4) == 1) return from_ipv4(be32toh(ipv4));
  std::array<std::uint64_t, 2> words{};
  if (::inet_pton(AF_INET6, terminated.c_str(), words.data()) != 1) return std::nullopt;
  return Address{be64toh(words[0]), be64toh(words[1])};
}

bool Address::is_universal() const {
  if (is_ipv4()) return any_holds(universal_ipv4, low << 32);
  return high == 0 || high >> 56 == 0xff || (high == 0xfe80ULL << 48 && low <= 1);
}

bool Address::is_private_ipv4() const { return is_ipv4() && any_holds(private_ipv4, low << 32); }

std::string Address::text() const {
  if (!is_ipv4()) return ipv6_text(*this);
  return fmt::format("{}.{}.{}.{}", low >> 24 & 255, low >> 16 & 255, low >> 8 & 255, low & 255);
}

std::string Address::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

std::optional<Address> address_in_host_name(std::string_view name) {
  if (!base::take(name, "ip-") && !base::take(name, "ec2-")) return std::nullopt;
  return Address::parse(base::replace_all(name, "-", "."));
}

std::string respell(std::string_view original, ValueNotation form, const std::string& alias) {
  if (form == ValueNotation::number) return '"' + alias + '"';
  if (form == ValueNotation::dashed)
    return base::replace_all(alias, ".", base::contains(original, "_") ? "_" : "-");
  const std::optional<Address> address = form == ValueNotation::plain ? std::nullopt : Address::parse(alias);
  if (form == ValueNotation::hex) return pour_hex(original, address ? address->hex() : alias);
  if (form == ValueNotation::reversed_hex) {
    return pour_hex(original, reverse_hex_bytes(address ? address->hex().substr(20) : alias));
  }
  if (!address) return alias;
  if (form == ValueNotation::nccl_gid) {
    return fmt::format("{:X}/{:X}", __builtin_bswap64(address->high), __builtin_bswap64(address->low));
  }
  return hex_digits(original).size() == 32 ? pour_hex(original, address->hex()) : ipv6_text(*address);
}

std::string Cipher::hmac(std::string_view message) const {
  std::string digest(32, '\0');
  if (HMAC(EVP_sha256(), key_.data(), static_cast<int>(key_.size()),
           reinterpret_cast<const unsigned char*>(message.data()), message.size(),
           reinterpret_cast<unsigned char*>(digest.data()), nullptr) == nullptr) {
    cipher_failed();
  }
  return digest;
}

std::uint64_t Cipher::permute(std::uint64_t value, int bits, std::uint64_t fixed, std::uint32_t tweak) const {
  // One AES block a bit: what lies above the bit, and which bit of what it is.
  std::array<std::array<std::uint64_t, 2>, 64> blocks{};
  for (int bit = 0; bit < bits; ++bit) {
    blocks[bit] = {htobe64(value >> bit >> 1), htobe64(std::uint64_t{tweak} << 16 | bits << 8 | bit)};
  }
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
  auto* bytes = reinterpret_cast<unsigned char*>(blocks.data());
  int size = 0;
  if (!context ||
      EVP_EncryptInit_ex(context.get(), EVP_aes_256_ecb(), nullptr,
                         reinterpret_cast<const unsigned char*>(block_key_.data()), nullptr) != 1 ||
      EVP_EncryptUpdate(context.get(), bytes, &size, bytes, bits * 16) != 1) {
    cipher_failed();
  }
  bool first = true;
  for (int bit = bits - 1; bit >= 0; --bit) {
    if ((fixed >> bit & 1) != 0) continue;
    if (std::exchange(first, false) || (bytes[bit * sizeof(blocks[0])] & 1) != 0)
      value ^= std::uint64_t{1} << bit;
  }
  return value;
}

std::uint64_t Cipher::map_interface(std::uint64_t id) const {
  constexpr std::uint64_t unit = 0xffffff;
  constexpr std::uint64_t local_bit = 0x020000;  // IPv6 inverts it
  const auto maker = static_cast<std::uint32_t>(id >> 40 & ~local_bit);
  return (id & ~unit) | permute(id & unit, 24, 0, maker);
}

Address Cipher::map(const Address& address) const {
  if (address.is_universal()) return address;
  if (!address.is_ipv4()) {
    const bool names_adapter = address.high >> 56 == 0xfe || (address.low >> 24 & 0xffff) == 0xfffe;
    // A small number stays small, as in fd00:1::21.
    const std::uint64_t fixed = fixed_bits(std::array{Range{0, 48}}, address.low);
    return {permute(address.high, 64, fixed_bits(special_ipv6, address.high), 0),
            address.low == 0 ? 0
            : names_adapter  ? map_interface(address.low)
                             : permute(address.low, 64, fixed, 1)};
  }
  const std::uint64_t top = address.low << 32;
  const auto last = static_cast<std::uint8_t>(address.low);
  const int alike = std::min(8, std::max(std::countl_zero(last), std::countl_one(last)) + 1);
  const std::uint64_t fixed =
      (fixed_bits(universal_ipv4, top) | fixed_bits(private_ipv4, top)) >> 32 | (0xff00U >> alike & 0xff);
  return Address::from_ipv4(static_cast<std::uint32_t>(permute(top >> 32, 32, fixed, 0)));
}

std::string Cipher::map_hardware(std::string_view digits) const {
  const std::uint64_t id = base::parse_hex(digits).value_or(0);
  if (digits.size() == 16) return fmt::format("{:016x}", map_interface(id));
  return fmt::format("{:06x}{:06x}", id >> 24, map_interface(id >> 24 << 40 | (id & 0xffffff)) & 0xffffff);
}

std::string Cipher::map_shape(std::string_view text, int attempt, std::string_view alphabet) const {
  std::string out(text);
  std::string noise;
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (i % 32 == 0) noise = hmac(fmt::format("shape {} {} {}", attempt, i, text));
    if (!base::is_alnum(out[i])) continue;
    // A number must not gain a leading zero, which JSON forbids.
    const std::string_view digits = i == 0 ? "123456789" : "0123456789";
    const std::string_view letters =
        base::is_upper(out[i]) ? "ABCDEFGHJKLMNPQRSTUVWXYZ" : "abcdefghjkmnpqrstuvwxyz";
    const std::string_view choices = !alphabet.empty() ? alphabet : base::is_digit(out[i]) ? digits : letters;
    out[i] = choices[static_cast<unsigned char>(noise[i % 32]) % choices.size()];
  }
  return out;
}

}  // namespace gpuforensics::redact
