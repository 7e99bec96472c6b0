#include "bundle/format/signature.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>

#include "base/error.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"

namespace gpuforensics::bundle {
namespace {

constexpr const char* how_to_make_keys =
    "Make a pair with: openssl genpkey -algorithm ed25519 -out key.pem && "
    "openssl pkey -in key.pem -pubout -out key.pub.pem";

using DigestContext = std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)>;

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Without it, OpenSSL would prompt on the terminal.
int refuse_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

}  // namespace

SigningKey::SigningKey(const std::string& path, bool needs_private) : key_(nullptr, EVP_PKEY_free) {
  const std::string pem = base::decode_saved_text(base::read_file(path, base::mib));
  const bool is_private = base::contains(pem, "PRIVATE KEY-----");
  if (base::contains(pem, "ENCRYPTED PRIVATE KEY-----")) {
    throw base::Error(path, "the key is protected by a passphrase",
                      "Pass it decrypted: <(openssl pkey -in " + base::shell_quote(path) + ")");
  }
  if (needs_private && !is_private && base::contains(pem, "PUBLIC KEY-----")) {
    throw base::Error(path, "it is a public key, which cannot sign", "Give the private key of the pair.");
  }
  const std::unique_ptr<BIO, int (*)(BIO*)> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                 BIO_free);
  const auto read_key = is_private ? PEM_read_bio_PrivateKey : PEM_read_bio_PUBKEY;
  if (text) key_.reset(read_key(text.get(), nullptr, refuse_passphrase, nullptr));
  if (!key_ || EVP_PKEY_get_id(key_.get()) != EVP_PKEY_ED25519) {
    throw base::Error(path, "it is not an Ed25519 key in PEM form", how_to_make_keys);
  }
}

SigningKey SigningKey::load_private(const std::string& path) { return {path, true}; }

SigningKey SigningKey::load_public(const std::string& path) { return {path, false}; }

std::string SigningKey::sign(std::string_view message) const {
  const DigestContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(static_cast<std::size_t>(EVP_PKEY_get_size(key_.get())), '\0');
  std::size_t size = signature.size();
  if (!context || EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key_.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     unsigned_bytes(message), message.size()) != 1) {
    throw base::Error("", "OpenSSL cannot sign with Ed25519", "Check OPENSSL_CONF and its providers.");
  }
  signature.resize(size);
  return signature;
}

bool SigningKey::has_signed(std::string_view message, std::string_view signature) const {
  const DigestContext context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  return context && EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1 &&
         EVP_DigestVerify(context.get(), unsigned_bytes(signature), signature.size(), unsigned_bytes(message),
                          message.size()) == 1;
}

}  // namespace gpuforensics::bundle
