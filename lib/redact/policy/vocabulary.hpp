#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"

namespace gpuforensics::redact {

/// The lists of redaction/public.yaml. A word on any of them is public.
enum class WordList : std::uint8_t {
  general,
  job,       // shows that a line is about a GPU job
  sentence,  // "the", "of": shows that a line is prose
  folder,
  package,
  owner,  // of public models, repositories and images
  model_family,
  model_variant,
};

/// The words that are known to be public. Case is ignored.
class Vocabulary {
 public:
  void add(WordList list, std::string_view word);
  /// Lets a value out wherever it stands, such as a host that the operator keeps.
  void allow(std::string_view value);

  /// Whether `word` is on that list as it stands.
  bool lists(WordList list, std::string_view word) const;

  /// Whether `text` holds nothing but numbers, aliases and public words, however they are joined and
  /// inflected: "maxRetries", "NCCL_IB_HCA", "bf16".
  bool is_public(std::string_view text) const;
  bool has_job_word(std::string_view text) const;

  /// Both of those answers for the cost of one.
  struct Standing {
    bool is_public = false;
    bool has_job_word = false;
  };
  Standing standing_of(std::string_view text) const;

  /// "checkpoint-500", "python3.11", ".cache". Ordinary words do not count, since projects are named in them.
  bool is_public_folder(std::string_view name) const;
  /// "Llama-3.1-8B-Instruct", but not "llama-3-triage".
  bool is_public_model(std::string_view name) const;

 private:
  unsigned lists_of(std::string_view word) const;
  unsigned lists_of_stem(std::string_view word) const;
  /// The lists that the words of one run of letters and digits are on, and whether all are on some.
  struct RunLists {
    unsigned lists = 0;
    bool is_public = true;
  };
  RunLists lists_of_run(std::string_view run) const;
  RunLists lists_of_text(std::string_view text) const;
  bool is_made_of(std::string_view name, unsigned lists) const;

  tsl::robin_map<std::string, unsigned, base::Hash, std::equal_to<>> lists_;
};

/// How many bytes at `at` are a symbol beyond ASCII, such as a progress bar's block or an arrow, or 0.
std::size_t symbol_size(std::string_view text, std::size_t at);

/// The runs of letters and digits in `text`, in any script, without those of its path and value aliases.
std::vector<std::string_view> runs_in(std::string_view text);

/// A commit, a hash or a UUID.
bool is_digest(std::string_view text);

}  // namespace gpuforensics::redact
