#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace gpuforensics::base {

struct Capture {
  std::string_view name;
  std::string_view value;
};

struct Captured {
  std::string_view whole;
  /// The named groups that matched something.
  std::vector<Capture> captures;
};

/// A regular expression in RE2's syntax. It works on bytes, so that invalid UTF-8 hides nothing, and what it
/// finds are views into the text. Any number of threads may use it, and copies share one compiled form.
///
/// It is compiled when first used, because a run needs few of the rules' expressions and compiling them all
/// would take longer than reading a short log. A malformed one throws an Error at its `place` then.
class Regex {
 public:
  /// [0] is the whole match, and [1] to [7] are the groups. One that took no part is empty.
  using Groups = std::array<std::string_view, 8>;

  /// Matches nothing.
  Regex() = default;
  /// `place` is the file and line that the text came from.
  explicit Regex(std::string text, std::string place = {});

  /// Compiles it now, so that a mistake is reported when its file is loaded.
  const Regex& checked() const;

  bool matches(std::string_view whole) const;
  bool occurs_in(std::string_view text) const;
  /// The first match anywhere in `text`.
  std::optional<Groups> find(std::string_view text) const;
  /// Like `find`, and drops `text` up to the end of the match.
  std::optional<Groups> take(std::string_view& text) const;
  /// Like `find`, from the offset `from` and for any number of groups. One that took no part has null data.
  bool find(std::string_view text, std::size_t from, std::vector<std::string_view>& groups) const;
  /// Only the whole of that match, which is several times quicker to find than its groups.
  std::optional<std::string_view> locate(std::string_view text, std::size_t from) const;
  /// The first match anywhere in `text`, with its groups by name.
  std::optional<Captured> capture(std::string_view text) const;

  /// The name of each group in the order of `find`, and "" for one without a name.
  std::vector<std::string> group_names() const;
  /// The names that `capture` can give.
  std::vector<std::string> capture_names() const;

  /// As given to the constructor.
  const std::string& text() const;
  const std::string& place() const;

 private:
  struct State;
  const re2::RE2& compiled() const;
  int groups_to_capture() const;

  std::shared_ptr<State> state_;
};

}  // namespace gpuforensics::base
