#include "redact/allow/line_rules.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "base/text.hpp"
#include "extract/classify/line_forms.hpp"
#include "extract/log/matcher.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// Only the start of a message says what kind it is, and patterns cost more on a longer one.
constexpr std::size_t judged_head_size = 4096;

constexpr int most_words_in_a_listing = 6;

/// What the rules' own patterns make of a line.
struct RuleMatch {
  bool is_failure = false;
  bool is_progress = false;
  bool is_any = false;
};

RuleMatch match_rules(const extract::Matcher& matcher, const scan::Line& line) {
  extract::Message rare{line, {}};
  rare.line.text = rare.line.message = line.message.substr(0, judged_head_size);
  matcher.match_rare(rare);
  extract::Message routine{line, {}};
  matcher.match_routine(routine);
  RuleMatch result;
  const auto note = [&](const extract::Message& message) {
    for (const extract::PatternMatch& match : message.matches) {
      const extract::Pattern& pattern = *match.pattern;
      // Catch-alls for words such as "error" and "done", which a sample may hold too.
      if (pattern.whole_line || pattern.mark == extract::Pattern::Mark::closing) continue;
      result.is_any = true;
      result.is_progress = result.is_progress || pattern.mark == extract::Pattern::Mark::progress;
      result.is_failure = result.is_failure || pattern.kind.role >= extract::Role::symptom;
    }
  };
  note(routine);
  note(rare);
  return result;
}

bool fits_any(const std::vector<base::Regex>& expressions, std::string_view text) {
  return std::ranges::any_of(expressions, [&](const base::Regex& one) { return one.occurs_in(text); });
}

/// A line of base64, as the driver's dump in a bug report is. It could hide anything.
bool is_encoded_data(std::string_view message) {
  static const base::Regex encoded(R"(\s*[A-Za-z0-9+/]{40,}=*\s*)");
  return !base::contains(base::trim(message), " ") && encoded.matches(message) &&
         std::ranges::any_of(message, base::is_upper) && std::ranges::any_of(message, base::is_lower) &&
         static_cast<std::size_t>(std::ranges::count(message, '/')) * 8 < message.size();
}

/// Where a comment starts in a line of Python, shell or YAML, or the size of `code`.
std::size_t comment_begin(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at] == '#' && (at == 0 || base::is_space(code[at - 1]))) return at;
    if (is_one_of(code[at], "\"'")) at = closing_quote(code, at);
  }
  return code.size();
}

}  // namespace

class LineRules::Judgement {
 public:
  Judgement(const LineRules& rules, const scan::Line& line, const MessageContext& context,
            std::vector<LineEdit>& edits)
      : rules_(rules),
        words_(rules.words_),
        known_(rules.policy_.lines),
        line_(line),
        prefix_(line.text.data(), line.message.data()),
        message_(line.message),
        context_(context),
        is_progress_(context.is_progress),
        edits_(edits) {}

  void run() {
    const Treatment treatment = context_.treatment;
    judge_prefix();
    if (base::trim(message_).empty()) return;
    if (treatment == Treatment::withheld ||
        (rules_.is_named_to_withhold(message_) && !is_structured(message_))) {
      return withhold(message_);
    }
    if (is_encoded_data(message_)) return withhold(message_);
    if (context_.is_source) return blank_literals();
    if (treatment == Treatment::settings) return judge_setting();
    parts_ = parts_of(message_);
    if (treatment == Treatment::job_output) return judge_output();
    if (treatment == Treatment::system_log && is_of_unknown_service()) return judge_service();
    if (treatment == Treatment::tool && !context_.use && is_foreign_prose()) return withhold(message_);
    keep(treatment == Treatment::record
             ? (context_.use >= LineUse::proof ? Trust::message : Trust::public_words)
         : treatment == Treatment::free_text ? Trust::free_text
                                             : Trust::all_but_paths);
  }

 private:
  void withhold(std::string_view text) {
    text = base::trim(text);
    if (!text.empty()) edits_.push_back({text, LineEdit::Action::withhold});
  }

  void alias(const std::vector<PrivatePart>& found) {
    for (const PrivatePart& part : found) edits_.push_back({part.text, LineEdit::Action::alias, part.what});
  }

  /// A launcher or a logger can put any name there: an actor's, a pod's, a module's.
  void judge_prefix() {
    if (prefix_.empty()) return;
    const bool is_open =
        context_.treatment >= Treatment::free_text && context_.treatment != Treatment::withheld;
    std::vector<MessagePart> parts = parts_of(prefix_);
    const std::string_view stamp = line_.stamp_text;
    for (MessagePart& part : parts) part = {part.text, part.form};
    std::erase_if(parts, [&](const MessagePart& part) {
      // What is glued to the front of NCCL's host is the end of a torn line.
      const bool is_torn = line_.cuda_device && part.text.data() == line_.host.data() &&
                           base::contains(part.text, label_of(Class::host));
      return is_torn || (part.text.data() >= stamp.data() && part.text.data() < stamp.data() + stamp.size());
    });
    std::vector<PrivatePart> found;
    words_.find_private(parts, is_open ? Trust::all_but_paths : Trust::public_words, false, found);
    alias(found);
  }

  void blank_literals() {
    const std::size_t comment = comment_begin(message_);
    std::vector<PrivatePart> found;
    for (std::size_t at = 0; at < comment;) {
      const std::size_t open = std::min(message_.find_first_of("\"'", at), comment);
      found.clear();
      words_.find_folder_names(message_.substr(at, open - at), found);
      alias(found);
      if (open == comment) break;
      at = closing_quote(message_, open) + 1;
      if (at > open + 2)
        edits_.push_back({message_.substr(open + 1, at - open - 2), LineEdit::Action::blank});
    }
    if (comment + 1 < message_.size())
      edits_.push_back({message_.substr(comment + 1), LineEdit::Action::blank});
  }

  /// How the quoted value `part` is judged, or nothing if it stays as it is.
  std::optional<Treatment> treatment_of_text(const MessagePart& part, Trust trust) const {
    if (trust <= Trust::free_text) return trust == Trust::free_text ? Treatment::free_text : Treatment::node;
    if (words_.is_diagnostic(part.key)) return Treatment::free_text;
    if (context_.treatment == Treatment::record) {
      if (!holds_message(part.key)) return Treatment::record;
      // Kubernetes and KubeRay copy the last lines of a job's output into a status message.
      return base::contains(part.text, "\\n") ? Treatment::job_output : Treatment::free_text;
    }
    constexpr std::size_t most_words_in_a_name = 4;  // "NVIDIA H100 80GB HBM3"
    const bool is_short =
        trust < Trust::public_words || base::words(part.text).size() <= most_words_in_a_name;
    if (is_short && !base::contains(part.text, "/") && words_.vocabulary().is_public(part.text))
      return std::nullopt;
    return Treatment::job_output;
  }

  /// The message stays, without what is private in it at that level of trust.
  void keep(Trust trust) {
    const std::size_t first = edits_.size();
    std::vector<PrivatePart> found;
    words_.find_private(parts_, trust, is_progress_, found);
    alias(found);
    for (const MessagePart& part : parts_) {
      if (part.form != MessagePart::Form::text) continue;
      if (const std::optional<Treatment> inner = treatment_of_text(part, trust)) {
        edits_.push_back({part.text, LineEdit::Action::sift, Class::text, *inner,
                          part.key.empty() || holds_message(part.key)});
      }
    }
    std::sort(edits_.begin() + static_cast<std::ptrdiff_t>(first), edits_.end(),
              [](const LineEdit& a, const LineEdit& b) { return a.text.data() < b.text.data(); });
  }

  /// Keeps the keys and numbers that come before the first phrase of prose or unknown words, and withholds
  /// the rest.
  void keep_start() {
    auto cut = std::ranges::find_if(parts_, [&](const MessagePart& part) {
      return part.role != MessagePart::Role::value && part.form == MessagePart::Form::word &&
             (!words_.is_known(part.text) ||
              (part.text != "of" && words_.vocabulary().lists(WordList::sentence, part.text)));
    });
    const auto is_in_phrase = [](const MessagePart& part) {
      return part.role == MessagePart::Role::loose && !base::is_digit(part.text.front());
    };
    while (cut != parts_.end() && cut != parts_.begin() && is_in_phrase(*std::prev(cut))) --cut;
    const std::string_view rest =
        cut == parts_.end() ? ""
                            : message_.substr(cut == parts_.begin() ? 0 : cut->text.data() - message_.data());
    parts_.erase(cut, parts_.end());
    keep(Trust::public_words);
    if (!rest.empty()) edits_.push_back({base::trim(rest), LineEdit::Action::cut});
  }

  bool is_foreign_prose() const {
    const WordCounts counts = words_.count(parts_, false);
    return counts.is_prose() && counts.unknown >= 2 && !match_rules(rules_.matcher_, line_).is_any;
  }

  /// A journal also has the lines of browsers, network managers and users' own programs.
  bool is_of_unknown_service() const {
    return !line_.from_kernel && extract::has_system_log_prefix(line_.text) &&
           !fits_any(known_.services, line_.text);
  }

  void judge_service() {
    const WordCounts counts = words_.count(parts_, false);
    if (context_.use || match_rules(rules_.matcher_, line_).is_any) return keep(Trust::all_but_paths);
    counts.has_few_unknown() ? keep(Trust::public_words) : withhold(message_);
  }

  /// A line of a script or a configuration file.
  void judge_setting() {
    static const base::Regex directive(R"(^\s*#(?:!|SBATCH|PBS|BSUB|FLUX|COBALT|\$ ))");
    const std::size_t skipped = directive.occurs_in(message_) ? message_.find('#') + 1 : 0;
    const std::size_t comment = skipped + comment_begin(message_.substr(skipped));
    const std::string_view remark = message_.substr(std::min(comment + 1, message_.size()));
    message_ = message_.substr(0, comment);
    parts_ = parts_of(message_);
    is_progress_ = true;  // its keys are as surely keys
    const WordCounts counts = words_.count(parts_, true);
    counts.sentence_words > 0 && counts.unknown > 0 ? keep_start() : keep(Trust::public_words);
    if (!runs_in(remark).empty() && remark != " (setting removed)") withhold(remark);
  }

  /// A bare "[Error]" is as likely to be a sample's.
  bool is_logged_as_error() const {
    return line_.level >= scan::LogLevel::error &&
           (line_.stamp || base::contains_any(prefix_, {"ERROR", "FATAL", "CRITICAL"}));
  }

  bool has_log_level() const { return line_.level != scan::LogLevel::none; }

  /// Whether a line without an unknown word is a job's own, rather than a sample that happens to be plain.
  bool is_recognised(const WordCounts& counts, std::string_view head) const {
    if (context_.use || (is_progress_ && !counts.is_prose())) return true;
    if (counts.is_formula()) return false;
    // A sentence about a job is thick with its terms, whereas a sample may mention one in passing.
    constexpr int words_for_each_job_word = 8;
    if (counts.is_prose())
      return counts.job_words * words_for_each_job_word >= counts.words ||
             (has_log_level() && counts.job_words > 0);
    // Tools indent their "Key : value" lines, and programs write keys in lower case.
    const bool is_listing =
        counts.keys > 0 &&
        (head.starts_with("   ") || head.starts_with('\t') || base::is_lower(base::trim(head).front())) &&
        counts.words <= most_words_in_a_listing;
    return counts.job_words > 0 || counts.settings > 0 || is_listing || has_log_level() ||
           is_structured(head) || fits_any(known_.forms, head);
  }

  /// Whether a line may stay with aliases for its unknown words.
  bool is_mostly_known(const WordCounts& counts, std::string_view head) const {
    const bool has_few_unknown = counts.has_few_unknown();
    if (is_structured(head) || fits_any(known_.templates, head)) return has_few_unknown || !counts.is_prose();
    return has_few_unknown && counts.job_words > 0 && counts.settings >= 2 && !counts.is_prose();
  }

  void judge_output() {
    if (line_.from_kernel &&
        (line_.stamp.kind == base::Stamp::Kind::since_boot || base::contains(prefix_, "kernel")))
      return keep(Trust::all_but_paths);
    const std::string_view head = message_.substr(0, judged_head_size);
    const bool is_data = is_structured(head);  // an export's record, whose message is judged on its own
    if (context_.use >= LineUse::proof || is_python_frame(head) ||
        (!is_data && (fits_any(known_.messages, head) || fits_any(known_.writers, prefix_)))) {
      return keep(is_data ? Trust::public_words : Trust::message);
    }
    WordCounts counts = words_.count(parts_, is_progress_);
    const auto is_plain = [&] { return counts.unknown == 0 && is_recognised(counts, head); };
    if (is_plain()) {
      const std::size_t before = edits_.size();
      keep(Trust::public_words);
      if (edits_.size() == before || is_data) return;
      edits_.resize(before);  // the line may be a known source's, whose values stay
    }
    const RuleMatch match = is_data ? RuleMatch{} : match_rules(rules_.matcher_, line_);
    if (match.is_failure) return keep(Trust::message);
    if (!is_data && (fits_any(known_.errors, head) || is_logged_as_error())) return keep(Trust::error);
    if (match.is_progress && !std::exchange(is_progress_, true)) counts = words_.count(parts_, true);
    if (is_plain() || is_mostly_known(counts, head)) return keep(Trust::public_words);
    if (!match.is_any && !is_progress_ && !context_.use) return withhold(message_);
    constexpr int most_unknown_labels = 4;  // of a progress line in a spelling of its own
    const bool has_text = (counts.is_prose() && !context_.use) || counts.unknown > most_unknown_labels ||
                          (counts.unknown > 0 && counts.sentence_words > 0);
    has_text ? keep_start() : keep(Trust::public_words);
  }

  const LineRules& rules_;
  const WordRules& words_;
  const KnownLines& known_;
  const scan::Line& line_;
  std::string_view prefix_;
  std::string_view message_;
  const MessageContext& context_;
  bool is_progress_;
  std::vector<LineEdit>& edits_;
  std::vector<MessagePart> parts_;
};

void LineRules::judge(const scan::Line& line, const MessageContext& context,
                      std::vector<LineEdit>& edits) const {
  Judgement(*this, line, context, edits).run();
}

bool LineRules::is_named_to_withhold(std::string_view text) const {
  return std::ranges::any_of(policy_.withhold,
                             [text](const std::string& named) { return base::contains(text, named); });
}

bool is_python_frame(std::string_view message) {
  base::take_while(message, [](char c) { return base::is_space(c) || c == '|'; });
  if (!base::take(message, "File \"")) return false;
  message.remove_prefix(std::min(message.find('"'), message.size()));
  return base::take(message, "\", line ") && base::is_digit(byte_at(message, 0));
}

}  // namespace gpuforensics::redact
