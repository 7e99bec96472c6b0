#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"

namespace gpuforensics::base {
namespace {

/// How much aliases may add to a document. Files that people write use far less.
constexpr std::size_t most_copied_bytes = 16 * mib;
/// The estimate of depth counts brackets in quoted text too, so it allows this many times the limit.
constexpr std::uint64_t bracket_allowance = 1024;

}  // namespace

/// Builds the tree from the parser's events: yaml-cpp's own graph would take far more memory. An alias is a
/// copy, which can make the tree far larger than the text, hence the budget.
class Yaml::Builder : public YAML::EventHandler {
 public:
  Builder(const std::string& file, std::size_t text_size)
      : file_(std::make_shared<const std::string>(file)),
        copy_budget_(most_copied_bytes + text_size),
        root_(start({}).yaml) {}

  Yaml take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish(start(mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    Value value = start(mark, Kind::scalar);
    value.yaml.text_ = text;
    value.bytes += text.size();
    finish(std::move(value), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto known = anchors_.find(anchor);
    if (known == anchors_.end())
      throw start(mark).yaml.error("an alias stands inside the value that it names", "Write the values out.");
    require_depth(known->second.yaml, open_.size() + known->second.height);
    finish(copy_of(known->second), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(mark, Kind::list), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(mark, Kind::map), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Value {
    Yaml yaml;
    std::size_t bytes = sizeof(Yaml);
    std::size_t height = 0;
  };
  struct Container {
    Value value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::set<std::string> keys;
    std::optional<Yaml> pending_key;
    std::vector<Yaml> children;
  };

  static void require_depth(const Yaml& at, std::size_t depth) {
    if (depth > Limits{}.nesting)
      throw at.error(fmt::format("values are nested more than {} deep", Limits{}.nesting),
                     "Flatten the file.");
  }

  Value start(const YAML::Mark& mark, Kind kind = Kind::null) const {
    Value value;
    value.yaml.kind_ = kind;
    value.yaml.file_ = file_;
    value.yaml.line_ = static_cast<std::size_t>(std::max(mark.line, 0)) + 1;
    require_depth(value.yaml, open_.size());
    return value;
  }

  Value copy_of(const Value& value) {
    if (value.bytes > copy_budget_)
      throw value.yaml.error("aliases expand to too much data", "Write the values out.");
    copy_budget_ -= value.bytes;
    return value;
  }

  void close() {
    Container container = std::move(open_.back());
    open_.pop_back();
    container.value.yaml.set_children(std::move(container.children));
    finish(std::move(container.value), container.anchor);
  }

  void finish(Value value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy_of(value);
    if (open_.empty()) {
      root_ = std::move(value.yaml);
      return;
    }
    Container& parent = open_.back();
    parent.value.bytes += value.bytes;
    parent.value.height = std::max(parent.value.height, value.height + 1);
    if (parent.pending_key) {
      value.yaml.key_ = std::move(parent.pending_key->text_);
      value.yaml.line_ = parent.pending_key->line_;
      parent.pending_key.reset();
    } else if (parent.value.yaml.is_map()) {
      const Yaml& key = parent.pending_key.emplace(std::move(value.yaml));
      if (!parent.keys.insert(key.text()).second)
        throw key.error(fmt::format("the key '{}' appears twice", key.text()), "Keep one of them.");
      return;
    }
    parent.children.push_back(std::move(value.yaml));
  }

  std::shared_ptr<const std::string> file_;
  std::size_t copy_budget_;
  std::vector<Container> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  Yaml root_;
};

void Yaml::require_parsable_size(std::string_view text, const std::string& file) {
  // Estimates the depth and the number of values without parsing. yaml-cpp holds all that stands between
  // brackets in memory before it reports any of it.
  std::uint64_t open = 0;
  std::uint64_t values = 0;
  std::uint64_t queued = 0;
  std::uint64_t most_queued = 0;
  char previous = '\0';
  for (const char c : text) {
    if (c == ']' || c == '}') open -= open > 0 ? 1 : 0;
    if ((c == '[' || c == '{') && ++open > bracket_allowance * Limits{}.nesting)
      throw Error(file, "its YAML is nested too deeply", "Check that the file is what its name says.");
    const bool ends_indicator = is_space(c) && (previous == '-' || previous == ':' || previous == '?');
    const unsigned starts_value = ends_indicator || c == ',' || c == '[' || c == '{' ? 1 : 0;
    values += starts_value;
    queued = open > 0 ? queued + starts_value : 0;
    most_queued = std::max(most_queued, queued);
    previous = c == '\0' ? previous : c;
  }
  if (values > most_document_values || most_queued > most_document_values / 4) {
    throw Error(file, fmt::format("its YAML holds about {} values, more than fit in memory", values),
                "Split it into smaller files.");
  }
}

Yaml Yaml::parse(std::string_view text, const std::string& file) {
  require_parsable_size(text, file);
  try {
    std::istringstream stream(decode_saved_text(text));
    Builder builder(file, text.size());
    YAML::Parser(stream).HandleNextDocument(builder);
    return builder.take_root();
  } catch (const YAML::Exception& failure) {
    throw Error(fmt::format("{}:{}", file, std::max(failure.mark.line, 0) + 1),
                "not valid YAML: " + failure.msg,
                "Check the indentation (spaces, not tabs) and the quotes at or just before that line.");
  }
}

}  // namespace gpuforensics::base
