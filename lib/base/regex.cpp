#include "base/regex.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/error.hpp"

namespace gpuforensics::base {
namespace {

/// `capture` keeps its groups on the stack, since it runs for every line that a rule may match.
constexpr int most_captured_groups = 24;

std::string_view view_of(const re2::StringPiece& piece) { return {piece.data(), piece.size()}; }

}  // namespace

struct Regex::State {
  std::string text;
  std::string place;
  std::once_flag once;
  std::optional<RE2> compiled;
  /// Set once it has compiled well. It is quicker to test than `once`.
  std::atomic<const RE2*> ready = nullptr;
};

Regex::Regex(std::string text, std::string place) : state_(std::make_shared<State>()) {
  state_->text = std::move(text);
  state_->place = std::move(place);
}

const RE2& Regex::compiled() const {
  if (const RE2* ready = state_->ready.load(std::memory_order_acquire)) return *ready;
  std::call_once(state_->once, [this] {
    RE2::Options options(RE2::Latin1);
    options.set_log_errors(false);
    state_->compiled.emplace(state_->text, options);
  });
  const RE2& regex = state_->compiled.value();
  if (!regex.ok()) {
    throw Error(state_->place, "not a regular expression: " + regex.error(),
                "Use RE2's syntax, which has no look-around and no back-references. A named group is "
                "(?P<name>...).");
  }
  state_->ready.store(&regex, std::memory_order_release);
  return regex;
}

const Regex& Regex::checked() const {
  if (state_) compiled();
  return *this;
}

bool Regex::matches(std::string_view whole) const {
  return state_ && compiled().Match(whole, 0, whole.size(), RE2::ANCHOR_BOTH, nullptr, 0);
}

bool Regex::occurs_in(std::string_view text) const {
  return state_ && compiled().Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::optional<Regex::Groups> Regex::find(std::string_view text) const {
  if (!state_) return std::nullopt;
  const RE2& regex = compiled();
  std::array<re2::StringPiece, std::tuple_size_v<Groups>> pieces;
  const int count = std::min(regex.NumberOfCapturingGroups() + 1, int{std::tuple_size_v<Groups>});
  if (!regex.Match(text, 0, text.size(), RE2::UNANCHORED, pieces.data(), count)) return std::nullopt;
  Groups groups;
  std::ranges::transform(pieces, groups.begin(), view_of);
  return groups;
}

std::optional<Regex::Groups> Regex::take(std::string_view& text) const {
  const auto groups = find(text);
  if (groups) text.remove_prefix((*groups)[0].data() + (*groups)[0].size() - text.data());
  return groups;
}

bool Regex::find(std::string_view text, std::size_t from, std::vector<std::string_view>& groups) const {
  if (!state_ || from > text.size()) return false;
  const RE2& regex = compiled();
  const int count = regex.NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> pieces(count);
  if (!regex.Match(text, from, text.size(), RE2::UNANCHORED, pieces.data(), count)) return false;
  groups.resize(pieces.size());
  std::ranges::transform(pieces, groups.begin(), view_of);
  return true;
}

std::optional<std::string_view> Regex::locate(std::string_view text, std::size_t from) const {
  re2::StringPiece whole;
  if (!state_ || from > text.size() || !compiled().Match(text, from, text.size(), RE2::UNANCHORED, &whole, 1))
    return std::nullopt;
  return view_of(whole);
}

int Regex::groups_to_capture() const {
  const int count = compiled().NumberOfCapturingGroups() + 1;
  if (count > most_captured_groups) {
    throw Error(state_->place, "the expression has too many groups",
                "Write (?:...) for those that need no name.");
  }
  return count;
}

std::optional<Captured> Regex::capture(std::string_view text) const {
  if (!state_) return std::nullopt;
  const RE2& regex = compiled();
  std::array<re2::StringPiece, most_captured_groups> groups;
  if (!regex.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), groups_to_capture()))
    return std::nullopt;
  Captured found{view_of(groups[0]), {}};
  found.captures.reserve(regex.CapturingGroupNames().size());
  for (const auto& [number, name] : regex.CapturingGroupNames()) {
    if (!groups.at(number).empty()) found.captures.push_back({name, view_of(groups.at(number))});
  }
  return found;
}

std::vector<std::string> Regex::group_names() const {
  if (!state_) return {};
  std::vector<std::string> names(compiled().NumberOfCapturingGroups() + 1);
  for (const auto& [number, name] : compiled().CapturingGroupNames()) names[number] = name;
  return names;
}

std::vector<std::string> Regex::capture_names() const {
  if (state_) groups_to_capture();
  std::vector<std::string> names = group_names();
  std::erase(names, "");
  return names;
}

const std::string& Regex::text() const { return state_->text; }
const std::string& Regex::place() const { return state_->place; }

}  // namespace gpuforensics::base
