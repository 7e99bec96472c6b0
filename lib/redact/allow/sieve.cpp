#include "redact/allow/sieve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "redact/allow/line_judge.hpp"
#include "redact/policy/paths.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/byte_counts.hpp"
#include "scan/controls.hpp"

namespace gpuforensics::redact {
namespace {

/// An export's record may hold JSON that holds a message. Anything deeper is withheld.
constexpr int deepest_string = 3;

/// Undoes the escapes of a JSON or Python string.
std::string unescape_string(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 0; at < quoted.size(); ++at) {
    const char next = quoted[at] == '\\' ? byte_at(quoted, at + 1) : '\0';
    const std::size_t digits = next == 'u' ? 4 : next == 'x' ? 2 : 0;
    const auto code = digits > 0 ? base::parse_hex(quoted.substr(at + 2, digits)) : std::nullopt;
    if (code) {
      const bool is_surrogate = *code >= 0xd800 && *code < 0xe000;
      base::append_utf8(text, is_surrogate ? U'\ufffd' : static_cast<char32_t>(*code));
      at += digits + 1;
    } else if (is_one_of(next, "nrt\\/\"'")) {
      text += next == 'n' ? '\n' : next == 'r' ? '\r' : next == 't' ? '\t' : next;
      ++at;
    } else {
      text += quoted[at];
    }
  }
  return text;
}

void append_escaped(std::string& out, std::string_view text, char quote) {
  for (const char c : text) {
    if (c == quote || c == '\\' || c == '\n' || c == '\r' || c == '\t') {
      out += {'\\', c == '\n' ? 'n' : c == '\r' ? 'r' : c == '\t' ? 't' : c};
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
}

}  // namespace

/// Sifts one stretch of text: walks its lines, cells and quoted strings, and makes the edits that each gets.
class Sieve::Pass {
 public:
  Pass(const Sieve& sieve, const FilePlan& plan, LineJudge& judge, SieveTally& tally)
      : sieve_(sieve), plan_(plan), judge_(judge), tally_(tally) {}

  std::string run(std::string_view text, std::uint64_t number) {
    std::string out;
    out.reserve(text.size());
    has_controls_ = scan::count_bytes(text).has_controls;
    auto section = std::prev(plan_.treatments.upper_bound(number));
    auto needed = plan_.needed_lines.lower_bound(number);
    for (number_ = number; !text.empty(); ++number_) {
      if (const auto next = std::next(section); next != plan_.treatments.end() && next->first <= number_)
        section = next;
      MessageContext context{section->second};
      if (needed != plan_.needed_lines.end() && needed->first == number_) context.use = (needed++)->second;
      const std::size_t end = std::min(text.find('\n'), text.size());
      if (plan_.separator) {
        sift_row(text.substr(0, end), context, out);
      } else if (has_controls_) {
        sift_lines(text.substr(0, end), context, 0, out);
      } else if (end > 0) {
        sift_line(text.substr(0, end), context, 0, out);
      }
      out += text.substr(end, 1);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    return out;
  }

 private:
  /// A cell with a space in it may be a message. A quoted one can go on in the next line.
  void sift_row(std::string_view row, const MessageContext& context, std::string& out) {
    for (std::size_t at = 0; at < row.size();) {
      if (!is_in_cell_quotes_ && row[at] == '"') {
        is_in_cell_quotes_ = true;
        out += row[at++];
      }
      std::size_t end =
          std::min(row.find(is_in_cell_quotes_ ? '"' : plan_.separator.value(), at), row.size());
      while (is_in_cell_quotes_ && byte_at(row, end + 1) == '"')
        end = std::min(row.find('"', end + 2), row.size());
      const std::string_view cell = row.substr(at, end - at);
      const std::string text = is_in_cell_quotes_ ? base::replace_all(cell, "\"\"", "\"") : std::string(cell);
      std::string sifted;
      sift_lines(text, base::contains(text, " ") ? context : MessageContext{Treatment::record}, 1, sifted);
      out += is_in_cell_quotes_ ? base::replace_all(sifted, "\"", "\"\"") : sifted;
      out += row.substr(end, 1);
      is_in_cell_quotes_ = is_in_cell_quotes_ && end == row.size();
      at = end + 1;
    }
  }

  /// `text` holds several lines only if it was a quoted string, or if NULs separate them.
  void sift_lines(std::string_view text, const MessageContext& context, int depth, std::string& out) {
    while (!text.empty()) {
      const std::size_t end =
          std::min({text.find('\0'), depth > 0 ? text.find('\n') : text.size(), text.size()});
      sift_line(text.substr(0, end), context, depth, out);
      const std::size_t next = run_end(text, end, [](char c) { return c == '\0' || c == '\n'; });
      out += text.substr(end, next - end);
      text.remove_prefix(next);
    }
  }

  void sift_line(std::string_view line, const MessageContext& context, int depth, std::string& out) {
    if (context.treatment == Treatment::node && base::contains(line, " ") && !base::contains(line, "/") &&
        !base::contains(line, "\\") && !sieve_.rules_.is_named_to_withhold(line)) {
      out += line;
      return;
    }
    std::string without_colours;
    if ((has_controls_ || depth > 0) && base::contains(line, "\x1b")) {
      without_colours = line;
      without_colours.resize(scan::strip_controls(without_colours.data(), without_colours.size()));
      line = without_colours;
    }
    PlacedEdits unshared;
    apply(line, judge_.edits_of(line, number_, context, unshared), context, depth, out);
  }

  std::string_view alias_of(Class what, std::string_view text) {
    if (sieve_.policy_.keeps(what, text)) return text;
    auto known = aliases_.find({what, text});
    if (known == aliases_.end()) {
      auto& [value, aliased] = sieve_.entry_for(what, text, tally_);
      known = aliases_.emplace(std::pair(what, std::string_view(value.second)), &aliased).first;
    }
    ++known->second->places;
    return known->second->alias;
  }

  void apply(std::string_view line, const PlacedEdits& edits, const MessageContext& context, int depth,
             std::string& out) {
    // A whole export can be one line, and the analysis needs only one of its messages.
    const bool has_one_message = context.use && std::ranges::count_if(edits, [](const PlacedEdit& placed) {
                                                  return placed.edit.is_message;
                                                }) == 1;
    std::size_t done = 0;
    for (const auto& [begin, size, edit, marker] : edits) {
      if (begin < done) continue;
      out += line.substr(done, begin - done);
      const std::string_view text = line.substr(begin, size);
      done = begin + size;
      if (edit.action == LineEdit::Action::alias) {
        out += alias_of(edit.what, text);
      } else if (edit.action == LineEdit::Action::blank) {
        out += "...";
      } else if (edit.action == LineEdit::Action::cut) {
        out += label_of(Class::prompt);
        ++tally_.withheld;
      } else if (edit.action == LineEdit::Action::withhold || depth == deepest_string) {
        out += marker.empty() ? sieve_.tags_.marker_for(text) : marker;
        ++tally_.withheld;
      } else {
        sift_string(text, line[begin - 1],
                    {edit.inner, edit.is_message && has_one_message ? context.use : std::nullopt}, depth + 1,
                    out);
      }
    }
    out += line.substr(done);
  }

  void sift_string(std::string_view quoted, char quote, const MessageContext& context, int depth,
                   std::string& out) {
    const std::string text = unescape_string(quoted);
    std::string sifted;
    sift_lines(text, context, depth, sifted);
    sifted == text ? void(out += quoted) : append_escaped(out, sifted, quote);
  }

  const Sieve& sieve_;
  const FilePlan& plan_;
  LineJudge& judge_;
  SieveTally& tally_;
  /// Into `tally_`, whose own table is ordered and so is slower.
  base::HashMap<std::pair<Class, std::string_view>, SieveTally::Aliased*> aliases_;
  std::uint64_t number_ = 0;
  /// The text has a NUL or a colour code somewhere. A quoted string can have them in any case, as escapes.
  bool has_controls_ = false;
  bool is_in_cell_quotes_ = false;
};

void SieveTally::merge(const SieveTally& other) {
  for (const auto& [value, theirs] : other.aliased)
    aliased.try_emplace(value, Aliased{theirs.alias}).first->second.places += theirs.places;
  withheld += other.withheld;
}

SieveTally::Entry& Sieve::entry_for(Class what, std::string_view text, SieveTally& tally) const {
  SieveTally::Entry& entry = *tally.aliased.try_emplace({what, std::string(text)}).first;
  if (entry.second.alias.empty()) entry.second.alias = tags_.alias_of(what, text);
  return entry;
}

std::string Sieve::sift(std::string_view text, std::uint64_t first_line, const FilePlan& plan,
                        SieveTally& tally) const {
  JudgedLines learned;
  return sift(text, first_line, plan, {}, learned, tally);
}

std::string Sieve::sift(std::string_view text, std::uint64_t first_line, const FilePlan& plan,
                        const JudgedLines& earlier, JudgedLines& learned, SieveTally& tally) const {
  LineJudge judge(rules_, tags_, plan, text, earlier, learned);
  return Pass(*this, plan, judge, tally).run(text, first_line);
}

std::string Sieve::sift(std::string_view text, Treatment treatment, SieveTally& tally) const {
  return sift(text, 1, {.treatments = {{1, treatment}}}, tally);
}

std::string Sieve::sift_name(std::string_view name, SieveTally& tally) const {
  std::string out;
  const char* done = name.data();
  for (const std::string_view part : private_parts_of_artifact(words_.vocabulary(), name)) {
    if (policy_.keeps(Class::path, part)) continue;
    SieveTally::Aliased& aliased = entry_for(Class::path, part, tally).second;
    ++aliased.places;
    out.append(done, part.data()).append(aliased.alias);
    done = part.data() + part.size();
  }
  return out.append(done, name.data() + name.size());
}

}  // namespace gpuforensics::redact
