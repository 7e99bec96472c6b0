#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace gpuforensics::base {

class Sha256 {
 public:
  Sha256();
  void update(std::string_view bytes);
  /// The digest in lower-case hex. Call it once.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_hex(std::string_view bytes);
std::string to_hex(std::string_view bytes);

}  // namespace gpuforensics::base
