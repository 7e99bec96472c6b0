#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_pkey_st;

namespace gpuforensics::bundle {

/// An Ed25519 key, read from a PEM file such as `openssl genpkey` makes.
class SigningKey {
 public:
  static SigningKey load_private(const std::string& path);
  /// Also takes a private key, for its public half.
  static SigningKey load_public(const std::string& path);

  /// The 64 raw bytes that `openssl pkeyutl -rawin` reads.
  std::string sign(std::string_view message) const;
  bool has_signed(std::string_view message, std::string_view signature) const;

 private:
  SigningKey(const std::string& path, bool needs_private);

  std::unique_ptr<evp_pkey_st, void (*)(evp_pkey_st*)> key_;
};

}  // namespace gpuforensics::bundle
