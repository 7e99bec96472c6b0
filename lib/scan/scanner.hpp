#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::scan {

struct Literal {
  std::string text;  // not empty
  bool caseless = false;

  auto operator<=>(const Literal&) const = default;
};

/// Finds any of many literals in one pass. Any number of threads may scan at once.
class Scanner {
 public:
  /// `prepared` spares it the compiling, if `prepare` made that from the same literals with the same version
  /// of the library. Otherwise it is ignored.
  explicit Scanner(const std::vector<Literal>& literals, std::string_view prepared = {});
  ~Scanner();
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;

  /// A compiled scanner as bytes, which suit any processor of this architecture.
  static std::string prepare(const std::vector<Literal>& literals);
  bool was_prepared() const { return was_prepared_; }

  /// Calls `on_hit(index of what was found, offset just past it)` in order of offset, for text under 4 GiB.
  /// `on_hit` returns false to stop, and so then does this.
  template <typename OnHit>
  bool scan(std::string_view text, OnHit on_hit) const {
    return scan_with(text, &on_hit, [](void* context, std::size_t literal, std::size_t end) -> bool {
      return (*static_cast<OnHit*>(context))(literal, end);
    });
  }

 private:
  using Callback = bool (*)(void* context, std::size_t literal, std::size_t end);
  struct Engine;

  bool scan_with(std::string_view text, void* context, Callback callback) const;

  std::unique_ptr<Engine> engine_;
  bool was_prepared_ = false;
};

}  // namespace gpuforensics::scan
