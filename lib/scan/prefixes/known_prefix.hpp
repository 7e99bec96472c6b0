#pragma once

#include <string_view>

#include "base/hash_map.hpp"
#include "scan/log_formats.hpp"

// Finding one known prefix at the start of some text, and noting what it says.
namespace gpuforensics::scan {

/// The forms that fitted at each place of earlier lines, so that no others are tried on a line that differs
/// only in its digits. Digits can make a time valid that was not, so a result can depend on the lines before
/// it.
using FormMemory = base::HashMap<std::uint64_t, std::vector<KnownForm>>;

/// A line, as far as it has been peeled.
struct Peeling {
  Line line;
  /// The innermost layer that was met.
  KnownPrefix::Layer layer = KnownPrefix::Layer::carrier;
  const KnownPrefix* previous = nullptr;
  StampCache stamps;
  /// If set, it is told of each known prefix that is applied.
  std::vector<const KnownPrefix*>* used = nullptr;
  /// If set, `wording` is the line's `hash_without_digits`.
  FormMemory* memory = nullptr;
  std::uint64_t wording = 0;
};

struct FoundPrefix {
  const KnownPrefix* prefix = nullptr;  // null if there is none
  const char* start = nullptr;
  FormMatch match;

  explicit operator bool() const { return prefix != nullptr; }
  /// What follows it in `text`.
  std::string_view rest_of(std::string_view text) const {
    return text.substr(static_cast<std::size_t>(start - text.data()) + match.size);
  }
};

/// Some prefixes are so like ordinary words that they count only in a file whose lines keep starting so.
enum class Recurring : bool { excluded, included };

/// The longest prefix that `text` starts with and that can follow what was peeled before. With `only`, no
/// other is tried.
FoundPrefix find_prefix(const LogFormats& formats, std::string_view text, Peeling& peeling,
                        Recurring recurring = Recurring::excluded, const KnownPrefix* only = nullptr);

void apply_prefix(const LogFormats& formats, const FoundPrefix& found, Peeling& peeling);

/// Notes one field's value. It ignores the parts of a date, and fields that only describe a shape.
void apply_field(const LogFormats& formats, Field field, std::string_view value, Peeling& peeling);

void note_stamp(Line& line, const base::Stamp& stamp, std::string_view text);

/// Whether `text` is surely the start of what a program printed on one line.
bool opens_line(const LogFormats& formats, std::string_view text);

}  // namespace gpuforensics::scan
