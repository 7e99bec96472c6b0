#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "redact/allow/file_plan.hpp"
#include "redact/allow/word_rules.hpp"
#include "scan/line.hpp"

namespace gpuforensics::extract {
class Matcher;
}

namespace gpuforensics::redact {

/// A stretch of a line that does not go out as it is.
struct LineEdit {
  enum class Action : std::uint8_t {
    alias,     // as a value of class `what`
    withhold,  // a marker takes its place
    cut,       // the end of a line whose start stays: the same few words take its place in every line
    blank,     // a string literal or a comment in source code: dots take its place
    sift,      // a quoted string, which is judged as lines of its own under `inner`
  };

  std::string_view text;
  Action action = Action::alias;
  Class what = Class::value;
  Treatment inner = Treatment::job_output;
  /// The string is what the line has to say, so whatever needs the line needs the string.
  bool is_message = false;
};

/// What is known about a message besides its text.
struct MessageContext {
  Treatment treatment = Treatment::job_output;
  std::optional<LineUse> use;
  /// The analysis saw progress in lines of its shape.
  bool is_progress = false;
  /// It is the source line below a traceback's frame.
  bool is_source = false;
};

/// Decides what goes out of one message, whose secrets and identities have been replaced already. Safe from
/// several threads at once.
class LineRules {
 public:
  /// All must outlive it. `matcher` has the rules' patterns, which know the messages of many sources.
  LineRules(const Policy& policy, const WordRules& words, const extract::Matcher& matcher)
      : policy_(policy), words_(words), matcher_(matcher) {}

  /// Adds the edits for the message and its prefix, in order.
  void judge(const scan::Line& line, const MessageContext& context, std::vector<LineEdit>& edits) const;
  /// Whether `text` holds something that --withhold names.
  bool is_named_to_withhold(std::string_view text) const;
  const extract::Matcher& matcher() const { return matcher_; }

 private:
  class Judgement;

  const Policy& policy_;
  const WordRules& words_;
  const extract::Matcher& matcher_;
};

/// Whether it is a frame of a Python traceback.
bool is_python_frame(std::string_view message);

}  // namespace gpuforensics::redact
