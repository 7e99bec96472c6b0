#include "redact/rewrite/review.hpp"

#include <algorithm>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "redact/allow/number_masks.hpp"
#include "redact/policy/paths.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/line.hpp"

namespace gpuforensics::redact {
namespace {

/// Of each kind. A person reads far fewer, and this bounds the JSON document.
constexpr std::size_t most_reviewed = 1000;
constexpr std::size_t most_suspicious = 100;
constexpr std::size_t longest_reviewed_text = 200;

using Unlisted = RedactionOutcome::Unlisted;

/// The words of `message` that are on no list. Of a path, only a script's name is left that can be one.
std::vector<std::string_view> unlisted_words(const WordRules& rules, std::string_view message) {
  static const base::Regex machine_made(R"(_Z\w+|[0-9a-fA-F_.-]+|[\w.]+\+0x[0-9a-f]+(?:/0x[0-9a-f]+)?)");
  std::vector<std::string_view> found;
  for (const MessagePart& part : parts_of(message)) {
    std::string_view text = part.text;
    if (part.form == MessagePart::Form::text) {
      std::ranges::copy(unlisted_words(rules, text), std::back_inserter(found));
      continue;
    }
    if (is_keyed_tag({message.data(), text.data()}, text)) continue;
    if (part.form == MessagePart::Form::path) {
      const bool is_own_script =
          base::ends_with_any(text, {".py", ".sh"}) && !base::contains(text, "/lib/python");
      text = is_own_script ? base::base_name(text) : "";
    }
    if (rules.vocabulary().is_public(text) || machine_made.matches(text)) continue;
    if (rules.is_known(text) && !names_code(text)) continue;
    for (const std::string_view run : looks_random(text) ? std::vector{text} : runs_in(text)) {
      if (run.size() > 2 && !rules.vocabulary().is_public(run) && !is_digest(run)) found.push_back(run);
    }
  }
  return found;
}

void add_item(std::map<std::string, Unlisted>& items, const std::string& key, const Unlisted& item) {
  const auto [entry, is_new] = items.try_emplace(key, item);
  if (is_new) return;
  const std::uint64_t count = entry->second.count + item.count;
  if (std::tie(item.file, item.line) < std::tie(entry->second.file, entry->second.line)) entry->second = item;
  entry->second.count = count;
}

std::vector<Unlisted> rarest_first(const std::map<std::string, Unlisted>& items) {
  std::vector<Unlisted> sorted;
  sorted.reserve(items.size());
  for (const auto& [key, item] : items) sorted.push_back(item);
  std::ranges::sort(
      sorted, {}, [](const Unlisted& item) { return std::tie(item.count, item.file, item.line, item.text); });
  return sorted;
}

/// The longest stretch of `message` that is the same in every line of its shape and in every run, shortened.
std::string fixed_text_of(std::string_view message) {
  static const base::Regex varying(
      R"((?:PATH|VALUE)_\w+|\(text withheld \w+\)|[0-9a-fx]*\d[0-9a-f]*|[^ -~]|[\\"'])");
  constexpr std::size_t longest = 40;
  std::string_view best;
  for (std::vector<std::string_view> found; !message.empty();) {
    const bool has_more = varying.find(message, 0, found);
    const std::string_view stretch =
        base::trim(has_more ? std::string_view(message.data(), found[0].data()) : message);
    if (stretch.size() > best.size()) best = stretch;
    message =
        has_more ? std::string_view(found[0].data() + found[0].size(), message.data() + message.size()) : "";
  }
  if (best.size() > longest) best = best.substr(0, std::max(best.rfind(' ', longest) + 1, longest / 2));
  return std::string(base::trim(best));
}

}  // namespace

void Review::scan(const std::string& file, std::uint64_t first_line, std::string_view text,
                  const std::map<std::uint64_t, LineUse>& needed) {
  struct Shape {
    Unlisted first;
    std::vector<std::string_view> words;
    bool is_last_words = false;
  };
  std::map<std::string, Shape> shapes;
  std::vector<scan::Line> messages;
  std::uint64_t number = first_line;
  for (const std::string_view line : base::split(text, '\n')) {
    const LineUse* use = base::lookup(needed, number);
    scan::split_messages(line, messages);
    for (const scan::Line& message : messages) {
      const auto [entry, is_new] = shapes.try_emplace(shape_of_message(message.message));
      Shape& shape = entry->second;
      if (is_new) {
        const std::string shown = base::shorten(base::trim(message.message), longest_reviewed_text);
        shape = {{shown, file, number}, unlisted_words(words_, message.message)};
      }
      ++shape.first.count;
      shape.is_last_words = shape.is_last_words ||
                            (use != nullptr && *use == LineUse::last_words && &message == &messages.back());
    }
    ++number;
  }
  const std::lock_guard lock(mutex_);
  for (auto& [key, shape] : shapes) {
    if (shape.is_last_words || !shape.words.empty()) shape.first.hide_by = fixed_text_of(shape.first.text);
    if (shape.is_last_words) add_item(last_words_, key, shape.first);
    if (!shape.words.empty()) add_item(shapes_, key, shape.first);
    for (const std::string_view word : shape.words) {
      const std::string shown(word.substr(0, longest_reviewed_text));
      add_item(unknown_words_, shown, {shown, file, shape.first.line, shape.first.count, shown});
    }
  }
}

void Review::report(RedactionOutcome& outcome) const {
  outcome.last_words = rarest_first(last_words_);
  Items other_shapes = shapes_;
  std::erase_if(other_shapes, [&](const auto& shape) { return last_words_.contains(shape.first); });
  outcome.unlisted_lines = rarest_first(other_shapes);
  outcome.unlisted_words = rarest_first(unknown_words_);
  outcome.unlisted_line_count = outcome.unlisted_lines.size();
  outcome.unlisted_word_count = outcome.unlisted_words.size();

  constexpr std::size_t shortest_suspicious = 16;
  for (const Unlisted& word : outcome.unlisted_words) {
    if (word.text.size() >= shortest_suspicious && looks_random(word.text))
      outcome.suspicious.push_back(word);
  }
  outcome.more_suspicious = outcome.suspicious.size() > most_suspicious;
  outcome.suspicious.resize(std::min(outcome.suspicious.size(), most_suspicious));
  for (auto* items : {&outcome.last_words, &outcome.unlisted_lines, &outcome.unlisted_words})
    items->resize(std::min(items->size(), most_reviewed));
}

}  // namespace gpuforensics::redact
