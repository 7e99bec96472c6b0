#include "bundle/read/verify.hpp"

#include <optional>
#include <utility>

#include "bundle/format/signature.hpp"
#include "bundle/read/bag_reader.hpp"
#include "io/layout.hpp"

namespace gpuforensics::bundle {
namespace {

void check_signature(const SigningKey& key, BagContents& contents) {
  Verification& result = contents.verification;
  const bool is_signed = result.signature != Verification::Signature::absent;
  if (is_signed && key.has_signed(contents.tag_manifest, contents.signature)) {
    result.signature = Verification::Signature::valid;
    return;
  }
  if (is_signed) result.signature = Verification::Signature::invalid;
  result.problems.insert(
      result.problems.begin(),
      {Problem::Kind::signature, "",
       is_signed ? "its signature is by another key, or it was changed after signing" : "it is not signed"});
}

}  // namespace

std::string_view kind_name(Problem::Kind kind) {
  switch (kind) {
    case Problem::Kind::changed:
      return "changed";
    case Problem::Kind::missing:
      return "missing";
    case Problem::Kind::extra:
      return "extra";
    case Problem::Kind::damaged:
      return "damaged";
    case Problem::Kind::signature:
      return "signature";
    case Problem::Kind::not_sanitized:
      return "not_sanitized";
  }
  return {};
}

Verification verify(const Input& input, const Requirements& required, base::ThreadPool& pool) {
  const std::string& path = input.paths.at(0);
  const auto key = required.key.empty() ? std::nullopt : std::optional(SigningKey::load_public(required.key));
  Budget budget(input);
  BagContents contents = read_bag_at(path, {path, input.limits, budget, pool});
  if (!contents.recognised) {
    throw base::Error(path, "it is not a bundle: it has no bagit.txt and bundle.json",
                      "Name a .tar.zst, .tar.gz or folder that 'gpuforensics collect' or 'redact' wrote.");
  }
  std::vector<Problem>& problems = contents.verification.problems;
  if (std::string_view(path).substr(0, path.find_last_not_of('/') + 1).ends_with(unfinished_suffix)) {
    problems.insert(problems.begin(),
                    {Problem::Kind::damaged, "", "the command that wrote it did not finish"});
  }
  if (required.sanitized && !contents.verification.info.sanitized) {
    problems.insert(problems.begin(), {Problem::Kind::not_sanitized, "", "it is raw, not sanitized"});
  }
  if (key) check_signature(*key, contents);
  return std::move(contents.verification);
}

}  // namespace gpuforensics::bundle
