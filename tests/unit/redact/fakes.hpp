#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "support/redact_text.hpp"
#include "support/support.hpp"

// Fake secrets are made at run time, so that no scanner finds one in the source.
namespace gpuforensics::test {

class Fakes {
 public:
  explicit Fakes(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string text(std::size_t size, std::string_view kind = "alnum") {
    constexpr std::string_view all = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    const std::string_view alphabet = kind == "hex"     ? "0123456789abcdef"
                                      : kind == "upper" ? all.substr(0, 26)
                                      : kind == "alpha" ? all.substr(0, 52)
                                                        : all;
    std::string made;
    while (made.size() < size) made += alphabet[below(alphabet.size())];
    return made;
  }

  /// `form` with each <kind:size> filled in, and added to `planted`.
  std::string fill(std::string_view form, std::vector<std::string>& planted) {
    static const base::Regex blank(R"(<(alnum|alpha|upper|hex):(\d+)>)");
    std::string filled;
    for (std::vector<std::string_view> found; blank.find(form, 0, found);) {
      const auto begin = static_cast<std::size_t>(found[0].data() - form.data());
      planted.push_back(text(static_cast<std::size_t>(*base::parse_int(found[2])), found[1]));
      filled += std::string(form.substr(0, begin)) + planted.back();
      form.remove_prefix(begin + found[0].size());
    }
    return filled += form;
  }

 private:
  std::mt19937 random_;
};

inline const redact::Finder& builtin_finder() {
  static const redact::Policy policy = redact::load_policy();
  static const redact::Finder finder(policy);
  return finder;
}

inline redact::AliasMap fixed_map(char key = 'k') { return {.key = std::string(32, key)}; }

inline std::string redacted(std::string_view text, std::string_view file_name = "job.log") {
  redact::AliasMap map = fixed_map();
  return redact::redact_text(builtin_finder(), text, map, builtin_finder().policy().type_of(file_name));
}

/// No six characters in a row of `secret` are left.
inline void check_gone(const std::string& text, const std::string& secret) {
  bool is_gone = true;
  for (std::size_t at = 0; at + 6 <= secret.size(); ++at) {
    is_gone = is_gone && !base::contains(text, secret.substr(at, 6));
  }
  INFO(secret, " in ", text.substr(0, 600));
  CHECK(is_gone);
}

}  // namespace gpuforensics::test
