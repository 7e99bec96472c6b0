#include "base/system/shell_words.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

/// The length of the word at the front of `text`. One whose quote or bracket never closes takes all of it.
std::size_t shell_word_length(std::string_view text) {
  if (text.starts_with(';')) return std::min(text.find_first_not_of(';'), text.size());
  std::string closers;  // what ends each open quote or bracket, the innermost last
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char closer = closers.empty() ? '\0' : closers.back();
    const bool opens_expansion = at > 0 && text[at - 1] == '$';
    if (closers.empty() && (is_space(c) || c == ';')) return at;
    if (!closers.empty() && c == closer) {
      closers.pop_back();
    } else if (closer == '\'') {
      continue;
    } else if (c == '\\') {
      ++at;
    } else if (c == '"' || (c == '\'' && closer != '"')) {
      closers += c;
    } else if (c == '(' && (opens_expansion || closer == ')')) {
      closers += ')';
    } else if (c == '{' && opens_expansion) {
      closers += '}';
    }
  }
  return text.size();
}

}  // namespace

std::vector<std::string> shell_words(std::string_view command) {
  const std::string one_line = replace_all(command, "\\\n", " ");
  std::vector<std::string> words;
  for (std::string_view rest = trim(one_line); !rest.empty(); rest = trim(rest.substr(words.back().size())))
    words.emplace_back(rest.substr(0, shell_word_length(rest)));
  return words;
}

}  // namespace gpuforensics::base
