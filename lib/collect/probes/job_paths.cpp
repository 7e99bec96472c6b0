#include "collect/probes/job_paths.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/collections.hpp"
#include "base/system/shell_words.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

constexpr std::size_t longest_path = 4096;

bool is_name_char(char c) { return base::is_alnum(c) || c == '_'; }

std::size_t name_length(std::string_view text) {
  return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_name_char) - text.begin());
}

/// Takes what lies between the bracket at the front of `text` and its partner.
std::string_view take_bracketed(std::string_view& text, char close) {
  std::size_t end = 0;
  for (int depth = 0; end < text.size(); ++end) {
    depth += text[end] == text[0] ? 1 : text[end] == close ? -1 : 0;
    if (depth == 0) break;
  }
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(std::min(end + 1, text.size()));
  return inside;
}

std::string expand_word(std::string_view text, const Variables& variables, int depth = 0);

/// Takes what follows a dollar sign.
std::string take_expansion(std::string_view& text, const Variables& variables, int depth) {
  if (text.starts_with('(')) {
    const bool is_pwd = take_bracketed(text, ')') == "pwd" && variables.contains("PWD");
    return is_pwd ? variables.at("PWD") : "*";
  }
  std::string_view inside = text.substr(0, name_length(text));
  if (text.starts_with('{')) {
    inside = take_bracketed(text, '}');
  } else {
    text.remove_prefix(inside.size());
  }
  const std::string* value = base::lookup(variables, std::string(inside.substr(0, name_length(inside))));
  inside.remove_prefix(name_length(inside));
  const bool has_default = inside.starts_with(":-") || inside.starts_with(":=");
  if (value != nullptr && (inside.empty() || has_default)) return *value;
  if (!has_default || depth > 8) return "*";
  inside.remove_prefix(2);
  return expand_word(inside, variables, depth + 1);
}

std::string expand_word(std::string_view text, const Variables& variables, int depth) {
  std::string word;

  for (char quote = 0; !text.empty();) {
    const char c = text[0];
    text.remove_prefix(1);
    if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      quote = quote == 0 ? c : '\0';
    } else if (c == '~' && quote == 0 && (word.empty() || word.back() == '=') && variables.contains("HOME")) {
      word += variables.at("HOME");
    } else if (c == '$' && quote != '\'') {
      word += take_expansion(text, variables, depth);
    } else if (c == '\\' && quote != '\'' && !text.empty()) {
      word += literal_glob(text.substr(0, 1));
      text.remove_prefix(1);
    } else {
      word += literal_glob(std::string_view(&c, 1));
    }
    if (word.size() > longest_path) word = "*";
  }
  return word;
}

void follow_assignment(const std::string& word, Variables& variables) {
  const std::size_t length = name_length(word);
  if (length > 0 && length < word.size() && word[length] == '=')
    variables[word.substr(0, length)] = word.substr(length + 1);
}

/// Follows assignments as it goes. A quoted command, as in `bash -c "torchrun --log-dir x"`, counts as its
/// words.
std::vector<std::string> expanded_words(std::string_view line, Variables& variables) {
  std::vector<std::string> words;
  for (const std::string& written : base::shell_words(line)) {
    if (written.starts_with('#')) break;
    if (written.starts_with(';')) continue;
    const std::string word = expand_word(written, variables);
    words.push_back(word);
    follow_assignment(word, variables);
    if (!base::contains(word, " --")) continue;
    for (const std::string_view inner : base::words(word))
      follow_assignment(words.emplace_back(inner), variables);
  }
  return words;
}

std::vector<std::string> option_values(const std::vector<std::string>& words,
                                       std::initializer_list<std::string_view> names) {
  std::vector<std::string> values;
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (const std::string_view name : names) {
      const std::string joined = std::string(name) + (name.starts_with("--") ? "=" : "");
      if (words[i] == name && i + 1 < words.size()) {
        values.push_back(words[i + 1]);
      } else if (words[i].starts_with(joined)) {
        values.push_back(words[i].substr(joined.size()));
      }
    }
  }
  return values;
}

/// The words of `program`'s own options, which end at the first word that is neither one nor its value.
std::vector<std::string> options_of(std::string_view program, const std::vector<std::string>& words) {
  std::vector<std::string> options;
  auto word = std::find(words.begin(), words.end(), program);
  if (word == words.end()) return options;
  bool may_be_value = false;
  for (++word; word != words.end() && (word->starts_with('-') || may_be_value); ++word) {
    may_be_value = word->starts_with('-') && !base::contains(*word, "=");
    options.push_back(*word);
  }
  return options;
}

/// Nothing for a path whose very folder is unknown: it would match the whole file system.
std::optional<FilePattern> inferred_pattern(std::string glob, const Variables& variables) {
  if (glob.empty() || glob[0] == '*') return {};
  if (glob[0] != '/') {
    if (!variables.contains("PWD")) return {};
    glob = variables.at("PWD") + "/" + glob.substr(glob.starts_with("./") ? 2 : 0);
  }
  if (glob[0] != '/' || glob.size() < 2 || glob[1] == '*' || glob.starts_with("/dev/std")) return {};
  return FilePattern{std::move(glob)};
}

void follow_cd(const std::vector<std::string>& words, Variables& variables) {
  if (words.size() >= 2 && words[0] == "cd") {
    const auto folder = inferred_pattern(words[1], variables);
    if (folder) variables["PWD"] = folder->glob;
  }
}

void read_script_line(std::string_view line, Variables& variables, const std::map<char, std::string>& letters,
                      ScriptFacts& facts) {
  const bool is_directive = line.starts_with("#SBATCH");
  const auto words =
      expanded_words(is_directive ? "sbatch" + std::string(line.substr(7)) : std::string(line), variables);
  const auto outputs_of = [&](std::string_view program) {
    return option_values(options_of(program, words), {"-o", "--output", "-e", "--error"});
  };
  base::append(facts.outputs, outputs_of("sbatch"));
  facts.appends |= base::has(option_values(options_of("sbatch", words), {"--open-mode"}), "append");
  follow_cd(words, variables);

  std::vector<std::string> globs =
      option_values(words, {"--log-dir", "--log_dir", "--output-filename", "--enable_each_rank_log"});
  for (const std::string& output : outputs_of("srun")) globs.push_back(slurm_glob(output, letters));
  for (const std::string& file : option_values(words, {"tee", ">", ">>", "&>", "2>"})) {
    if (file.ends_with(".log") || file.ends_with(".out") || file.ends_with(".err")) globs.push_back(file);
  }
  for (const std::string& glob : globs) {
    if (auto pattern = inferred_pattern(glob, variables)) facts.files.push_back(std::move(*pattern));
  }
}

}  // namespace

std::string literal_glob(std::string_view text) {
  std::string glob;
  for (const char c : text) {
    if (c == '*' || c == '?' || c == '[') {
      glob += {'[', c, ']'};
    } else {
      glob += c == '\\' ? '?' : c;  // shells disagree on how to match a backslash
    }
  }
  return glob;
}

std::string slurm_glob(std::string_view pattern, const std::map<char, std::string>& known) {
  std::string glob;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    std::size_t letter = i + 1;
    while (letter < pattern.size() && base::is_digit(pattern[letter])) ++letter;
    if (pattern[i] != '%' || letter == pattern.size()) {
      glob += pattern[i];
      continue;
    }
    const auto width = base::parse_int(pattern.substr(i + 1, letter - i - 1)).value_or(0);
    if (const std::string* value = base::lookup(known, pattern[letter])) {
      const std::size_t padded =
          base::parse_int(*value) ? static_cast<std::size_t>(std::min<std::int64_t>(width, 10)) : 0;
      glob += std::string(padded - std::min(padded, value->size()), '0') + literal_glob(*value);
    } else {
      glob += pattern[letter] == '%' ? "%" : "*";
    }
    i = letter;
  }
  return glob;
}

std::vector<FilePattern> files_from_variables(const Variables& variables, const ProbeCatalogue& catalogue) {
  std::vector<FilePattern> patterns;
  for (const auto& [name, form] : catalogue.file_variables) {
    const std::string* value = base::lookup(variables, name);
    if (value == nullptr || value->empty()) continue;
    std::string glob = base::replace_all(form, "{}", base::replace_all(*value, "%p", "*"));
    // A form may lead up from a file that does not exist yet.
    if (base::contains(form, "/../")) glob = std::filesystem::path(glob).lexically_normal();
    if (auto pattern = inferred_pattern(glob, variables)) patterns.push_back(std::move(*pattern));
  }
  return patterns;
}

ScriptFacts read_script(std::string_view script, Variables variables,
                        const std::map<char, std::string>& letters, const ProbeCatalogue& catalogue) {
  ScriptFacts facts;
  const std::string joined = base::replace_all(script, "\\\n", " ");
  for (const std::string_view line : base::lines(joined)) {
    read_script_line(line, variables, letters, facts);
    if (base::contains(line, "--print-env") && !base::trim(line).starts_with('#')) {
      for (const std::string_view setting : base::lines(recommended_environment())) {
        read_script_line(setting, variables, letters, facts);
      }
    }
    // At every line, since a script may run several steps with different files.
    base::append(facts.files, files_from_variables(variables, catalogue));
    base::sort_unique(facts.files);
  }
  return facts;
}

}  // namespace gpuforensics::collect
