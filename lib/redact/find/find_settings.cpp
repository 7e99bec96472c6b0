// Environment dumps and configuration files, which are cut to the settings that matter.
#include <algorithm>
#include <optional>

#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

constexpr std::size_t dump_reach = 24 * 1024;
/// Fewer assignments in a row than this are a script's or a message's, not a dump.
constexpr std::size_t fewest_in_dump = 5;

struct Variable {
  std::string_view name;
  std::string_view removed;  // what goes if it is not allowed
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// NAME=value as a whole line, after any launcher's prefix.
std::optional<Variable> variable_on_line(const SearchPass& search, std::size_t begin, std::size_t end,
                                         bool in_file) {
  static const base::Regex in_log(
      R"(^(?:[^=]*[:\]>)] ?|\S+Z std(?:out|err) F |[ \t]*)(?:declare -x )?([A-Za-z_][\w%()]*)=)");
  static const base::Regex in_env_file(
      R"(^(?:\xef\xbb\xbf)?[ \t#]*(?:declare -\w+ |export )?([A-Za-z_][\w%().-]*)=)");
  std::vector<std::string_view> found;
  const std::string_view line = search.slice(begin, end);
  if (!(in_file && in_env_file.find(line, 0, found)) && !in_log.find(line, 0, found)) return std::nullopt;
  return Variable{found[1], search.slice(search.offset_of(found[1]), end), begin, end};
}

void cut_variables(SearchPass& search, const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    if (!variable.removed.empty() && !search.policy.stays_in_dump(variable.name)) {
      search.add(Class::environment, variable.removed);
    }
  }
}

bool is_mostly_upper_case(const std::vector<Variable>& variables) {
  return 2 * static_cast<std::size_t>(std::count_if(variables.begin(), variables.end(),
                                                    [](const Variable& v) {
                                                      return std::none_of(v.name.begin(), v.name.end(),
                                                                          base::is_lower);
                                                    })) >
         variables.size();
}

void cut_environment_file(SearchPass& search) {
  std::vector<Variable> variables;
  std::vector<std::string_view> continued;  // lines since the last variable
  bool is_dump = true;
  for (std::size_t begin = 0; begin < search.text.size();) {
    const std::size_t end = line_end(search.text, begin);
    if (const auto variable = variable_on_line(search, begin, end, true)) {
      // In a file of nothing but variables, other lines are the rest of a value.
      for (const std::string_view line : continued) variables.push_back({variables.back().name, line});
      continued.clear();
      variables.push_back(*variable);
    } else if (variables.empty()) {
      is_dump = is_dump && (begin == end || search.text[begin] == '#');
    } else if (is_dump) {
      continued.push_back(search.slice(begin, end));
    }
    begin = end + 1;
  }
  cut_variables(search, variables);
}

void cut_configuration_file(SearchPass& search) {
  for (std::size_t begin = 0; begin < search.text.size();) {
    const std::string_view line = search.slice(begin, line_end(search.text, begin));
    if (!base::trim(line).empty() && !search.type.keys.occurs_in(line))
      search.add(Class::configuration, line);
    begin += line.size() + 1;
  }
}

}  // namespace

/// The output of env or export in a log.
std::size_t find_variable_lines(SearchPass& search, std::size_t at) {
  if (search.type.handling != FileType::Handling::text) return search.text.size();
  const std::string_view text = search.text;
  std::vector<Variable> variables;
  std::size_t begin = line_begin(text, at);
  for (std::size_t line = begin; line < text.size();) {
    const auto variable = variable_on_line(search, line, line_end(text, line), false);
    if (!variable) break;
    variables.push_back(*variable);
    line = run_end(text, variable->end, is_line_break);
  }
  if (variables.empty()) return at;
  const std::size_t end = variables.back().end;
  while (begin > 0 && is_line_break(text[begin - 1])) {
    const std::size_t previous_end = run_begin(text, begin, is_line_break);
    begin = line_begin(text, previous_end, dump_reach);
    const auto variable = variable_on_line(search, begin, previous_end, false);
    if (!variable) break;
    variables.push_back(*variable);
  }
  if (variables.size() >= fewest_in_dump && is_mostly_upper_case(variables)) cut_variables(search, variables);
  return end;
}

/// A dictionary of variables, a list of "NAME=value", or a pod's list of names and values. Only values are
/// removed, so that JSON stays JSON.
std::size_t find_variable_items(SearchPass& search, std::size_t at) {
  if (!is_one_of(byte_at(search.text, name_begin(search.text, at - 1) - 1), "\"'")) return at;
  static const base::Regex item(
      R"re(["']([A-Za-z_]\w*)(?:["']: *|",\s*"value": *)(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')|)re"
      R"re("([A-Za-z_]\w*)=((?:[^"\\\n]|\\.)*)"|'([A-Za-z_]\w*)=((?:[^'\\\n]|\\.)*)')re");
  static const base::Regex gap(R"re(\s*,\s*|\s*\},\s*\{\s*"name": *)re");
  const std::size_t begin = at > dump_reach ? at - dump_reach : 0;
  const std::string_view near = search.slice(begin, std::min(search.text.size(), at + dump_reach));
  std::vector<Variable> run;
  const auto end_run = [&] {
    if (run.size() >= fewest_in_dump && is_mostly_upper_case(run)) cut_variables(search, run);
    run.clear();
  };
  std::vector<std::string_view> found;
  for (std::size_t from = 0; item.find(near, from, found);) {
    std::erase_if(found, [](std::string_view group) { return group.data() == nullptr; });
    const std::size_t start = search.offset_of(found[0]);
    // A pod's "name": "X" is not itself a variable.
    if (found[1] == "name") {
      from = search.offset_of(found[2]) - 1 - begin;
      continue;
    }
    if (!run.empty() && !gap.matches(search.slice(run.back().end, start))) end_run();
    run.push_back({found[1], found[2], start, start + found[0].size()});
    from = run.back().end - begin;
  }
  end_run();
  return at + dump_reach / 2;
}

void cut_to_relevant_keys(SearchPass& search) {
  if (search.type.handling == FileType::Handling::environment) cut_environment_file(search);
  if (search.type.handling == FileType::Handling::configuration) cut_configuration_file(search);
}

}  // namespace gpuforensics::redact
