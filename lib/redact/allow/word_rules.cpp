#include "redact/allow/word_rules.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "redact/policy/paths.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

using PartForm = MessagePart::Form;
using PartRole = MessagePart::Role;

bool has_letter(std::string_view word) {
  return std::ranges::any_of(word, [](char c) { return base::is_alpha(c) || (c & 0x80) != 0; });
}

/// "Bellamy", or a word in another script.
bool is_like_a_name(std::string_view word) {
  if (std::ranges::any_of(word, [](char c) { return (c & 0x80) != 0; })) return true;
  return base::is_upper(word.front()) && std::ranges::all_of(word.substr(1), base::is_lower);
}

bool is_variable_name(std::string_view key) { return std::ranges::none_of(key, base::is_lower); }

}  // namespace

WordRules::WordRules(const Policy& policy, const LearnedValues& knowledge,
                     const std::vector<std::string>& allowed)
    : policy_(policy), vocabulary_(policy.vocabulary) {
  for (const std::string& value : allowed) vocabulary_.allow(value);
  for (const auto& [folder, seen] : knowledge.values(Class::path)) {
    const bool is_compound = base::contains(folder, "-") && has_letter(folder);
    if (!vocabulary_.is_public_folder(folder) && (is_compound || !vocabulary_.is_public(folder)))
      private_folders_.insert(folder);
  }
}

bool WordRules::is_known(std::string_view word) const {
  return vocabulary_.is_public(word) || is_known_name(word);
}

/// What `is_known` accepts besides public words.
bool WordRules::is_known_name(std::string_view word) const {
  if (names_code(word) || is_exception_name(word)) return true;
  if (!base::contains(word, ".")) return vocabulary_.is_public_model(word);
  static const base::Regex version(R"(v?\d+\.\d+(?:[a-z]{0,4}(?:[.+~_-][a-z]{0,4})?\d+)*[a-z]?)");
  if (version.matches(word)) return true;
  // Under a provider's domain, the first label has been replaced already if it is a customer's.
  const std::string domain = base::lower(word.substr(word.find('@') + 1));
  const bool is_domain = !listed_tail(policy_.public_domains, domain).empty() ||
                         !listed_tail(policy_.shared_domains, domain).empty();
  return (is_domain && !base::contains(word, "/")) || vocabulary_.is_public_model(word);
}

bool WordRules::is_diagnostic(std::string_view key) const {
  return !key.empty() && is_variable_name(key) &&
         (policy_.is_diagnostic(key) || policy_.keeps(Class::environment, {}));
}

bool WordRules::is_known_key(const std::vector<MessagePart>& parts, std::size_t index,
                             bool is_progress) const {
  const MessagePart& key = parts[index];
  if (is_known(key.text) || is_diagnostic(key.text) ||
      (is_variable_name(key.text) && policy_.stays_in_dump(key.text)))
    return true;
  // Sites name their own variables after themselves.
  if (is_variable_name(key.text) || !std::ranges::all_of(key.text, [](char c) { return c > ' '; }))
    return false;
  const bool has_number = index + 1 < parts.size() && parts[index + 1].key.data() == key.text.data() &&
                          base::parse_double(parts[index + 1].text).has_value();
  const std::string_view first = key.text.substr(0, key.text.find_first_of("./"));
  if (private_folders_.contains(base::lower(first))) return false;
  // A metric is "train/loss", but "kestrel.trainer" is a logger and "kestrel/corpus" a repository.
  if (first.size() < key.text.size()) {
    return (key.is_sure || has_number) && std::ranges::none_of(first, base::is_digit) &&
           !base::contains(first, "-") && !is_variable_name(first) && vocabulary_.is_public(first);
  }
  if (is_like_a_name(key.text) || (key.is_spaced && !is_progress)) return false;
  return key.is_sure || (has_number && (is_progress || base::contains(key.text, "_")));
}

/// Keys are written in hex too, so a long run of it stays only behind a word that says what it is.
bool WordRules::is_known_digest(const std::vector<MessagePart>& parts, std::size_t index) const {
  static const base::Regex names_digest("(?i).*(?:commit|sha\\d*|digest|hash|revision|md5|checksum|id)");
  return index > 0 && is_digest(parts[index].text) && names_digest.matches(parts[index - 1].text);
}

bool WordRules::is_known_value(const MessagePart& part) const {
  if (is_diagnostic(part.key)) return true;
  if (!is_known(part.text)) return false;
  if (part.text.starts_with("ip-")) return true;  // a host that is named after its address's alias
  // People join ordinary words with dashes to make a name or a password.
  const std::size_t dash = part.text.find('-', 1);
  return dash == std::string_view::npos || !base::is_alpha(part.text[dash - 1]) ||
         !base::is_alpha(byte_at(part.text, dash + 1)) || names_code(part.text) ||
         vocabulary_.is_public_folder(part.text) ||
         (vocabulary_.has_job_word(part.text) && !private_folders_.contains(base::lower(part.text)));
}

bool WordRules::is_path(const MessagePart& part, Trust trust) const {
  if (part.form != PartForm::slash || trust == Trust::all_but_paths) return part.form == PartForm::path;
  const std::string_view text = part.text;
  if (std::ranges::none_of(text, base::is_lower)) return false;  // "NET/IB", "3/8"
  const std::string_view first = text.substr(0, text.find('/'));
  if (has_extension(text) || names_code(base::base_name(text)) || base::contains(first, "."))
    return !base::is_digit(text.front());
  if (vocabulary_.lists(WordList::owner, first)) return true;
  const bool is_joined = text.find_first_of("-_") != std::string_view::npos;
  if (vocabulary_.is_public(text))
    return base::contains(text, "-") && base::is_alpha(text.front()) && part.role == PartRole::value;
  if (base::is_upper(text.front()) && is_variable_name(first) && part.role != PartRole::value)
    return false;  // "NET/Plugin"
  // In "quillon/triage", the unknown word may be an owner.
  if (first.size() > 3 && base::is_lower(first.front()) && !vocabulary_.is_public(first)) return true;
  return is_joined || part.role == PartRole::value || std::ranges::count(text, '/') > 1 ||
         std::ranges::any_of(first, base::is_digit) || private_folders_.contains(base::lower(first));
}

WordCounts WordRules::count(const std::vector<MessagePart>& parts, bool is_progress) const {
  WordCounts counts;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const MessagePart& part = parts[i];
    if (part.form == PartForm::text || !has_letter(part.text)) continue;
    // In a sentence, "his/her/their" is no path.
    if (part.form == PartForm::path || (part.role == PartRole::value && part.form == PartForm::slash)) {
      ++counts.paths;
      continue;
    }
    if (!base::is_digit(part.text.front())) ++counts.words;
    if (vocabulary_.lists(WordList::sentence, part.text)) ++counts.sentence_words;
    if (part.text.size() == 1 && part.text != "a") ++counts.single_letters;
    if (part.role == PartRole::value) continue;
    const bool is_key = part.role == PartRole::key;
    const Vocabulary::Standing standing = vocabulary_.standing_of(part.text);
    if (standing.is_public || (is_key ? is_known_key(parts, i, is_progress)
                                      : is_known_name(part.text) || is_known_digest(parts, i))) {
      const bool is_tight =
          i + 1 < parts.size() && parts[i + 1].text.data() == part.text.data() + part.text.size() + 1;
      counts.keys += is_key && !part.is_spaced ? 1 : 0;
      counts.settings += is_key && part.text.size() > 1 && (part.is_sure || is_tight) ? 1 : 0;
      counts.job_words += standing.has_job_word ? 1 : 0;
    } else if (is_path(part, Trust::public_words) &&
               part.text.find_first_of("-_.") != std::string_view::npos) {
      ++counts.paths;
    } else {
      ++counts.unknown;
    }
  }
  return counts;
}

void WordRules::add_word(std::string_view word, std::vector<PrivatePart>& found) const {
  if (has_extension(word) && !vocabulary_.is_public(word)) {
    for (const std::string_view part : private_parts_of_file_name(vocabulary_, word))
      found.push_back({part, Class::path});
    return;
  }
  // A package's version, an exception's own name, a flag's dashes and the number of a PBS job stay.
  static const base::Regex name(
      R"(^(?:[-+]*|\d+\.)([^-+\d].*?)(?:-v?\d+\.\d[\w.+-]*|\.\w+(?:Error|Exception|Warning))?$)");
  std::vector<std::string_view> groups;
  found.push_back({name.find(word, 0, groups) ? groups[1] : word});
}

void WordRules::add_folder_names(std::string_view word, bool is_code, std::vector<PrivatePart>& found) const {
  if (private_folders_.empty() || names_code(word)) return;
  // A plain word in a sentence may be just that, whatever a folder is called.
  if (!is_code && std::ranges::all_of(word, base::is_alpha)) return;
  for (const std::string_view name : base::split(word, '.')) {
    if (private_folders_.contains(base::lower(name)) && !is_exception_name(name))
      found.push_back({name, Class::path});
  }
}

void WordRules::find_folder_names(std::string_view code, std::vector<PrivatePart>& found) const {
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::size_t begin = std::exchange(at, run_end(code, at, is_name_char));
    add_folder_names(code.substr(begin, at - begin), true, found);
  }
}

/// Of a word that is no key.
bool WordRules::is_suspect(const MessagePart& part, Trust trust) const {
  // Within a message, "pod=kestrel" is a setting. Native code names its own fields with capitals: "OpType=".
  const bool is_assigned = !part.key.empty() && part.key.data() + part.key.size() + 1 == part.text.data() &&
                           *std::prev(part.text.data()) == '=' &&
                           std::ranges::none_of(part.key, base::is_upper);
  if (part.role == PartRole::value &&
      (part.is_sure || trust == Trust::public_words || (is_assigned && trust >= Trust::message)))
    return !is_known_value(part);
  if (trust == Trust::public_words || has_extension(part.text)) return !is_known(part.text);
  return trust == Trust::error && is_like_a_name(part.text) && !is_known(part.text);
}

void WordRules::find_private(const std::vector<MessagePart>& parts, Trust trust, bool is_progress,
                             std::vector<PrivatePart>& found) const {
  const char* image_end = nullptr;  // of the last private image or repository, whose tag is private too
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const MessagePart& part = parts[i];
    if (part.form == PartForm::text || !has_letter(part.text)) continue;
    if (is_known_digest(parts, i)) continue;
    if (is_path(part, trust) && !(part.role == PartRole::key && is_known_key(parts, i, is_progress))) {
      const std::vector<std::string_view> names = private_parts_of_path(policy_, vocabulary_, part.text);
      for (const std::string_view name : names) found.push_back({name, Class::path});
      image_end = names.empty() ? nullptr : part.text.data() + part.text.size();
      continue;
    }
    if (trust == Trust::all_but_paths) continue;
    const bool is_tag = image_end != nullptr && image_end + 1 == part.text.data() && *image_end == ':';
    const bool is_private = part.role == PartRole::key
                                ? trust == Trust::public_words && !is_known_key(parts, i, is_progress)
                                : is_suspect(part, is_tag ? Trust::public_words : trust);
    if (is_private) {
      add_word(part.text, found);
    } else if (trust >= Trust::message) {
      const bool is_module = i > 0 && (parts[i - 1].text == "named" || parts[i - 1].text == "import");
      add_folder_names(part.text, is_module, found);
    }
  }
}

}  // namespace gpuforensics::redact
