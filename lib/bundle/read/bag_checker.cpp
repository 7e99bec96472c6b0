#include "bundle/read/bag_checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "io/layout.hpp"
#include "io/sources.hpp"

namespace gpuforensics::bundle {

bool has_bundle_tags(const std::function<bool(std::string_view)>& has) {
  const bool ours = has(tag::header) || has(tag::records);
  return ours && (has(tag::declaration) || has(tag::tag_manifest));
}

void BagChecker::add_tag(const std::string& path, ByteSource& source) {
  std::string text;
  ObservedSource kept(source, [&](std::string_view bytes) {
    text += bytes;
    if (text.size() <= visit_.limits.document_bytes) return;
    throw base::Error(visit_.name,
                      fmt::format("its {} is past the limit of {} on a document", path,
                                  base::format_size(visit_.limits.document_bytes)),
                      "Raise --max-document if you trust it.");
  });
  drain(kept);
  const std::lock_guard lock(mutex_);
  if (path == tag::header) {
    contents_.verification.info = parse_header(text, visit_.name).value_or(BundleInfo());
  }
  tags_[path] = std::move(text);
}

void BagChecker::add_payload(const std::string& path, const std::optional<Member>& member,
                             ByteSource& source) {
  base::Sha256 hash;
  std::uint64_t size = 0;
  ObservedSource hashed(source, [&](std::string_view bytes) {
    if (!visit_.is_own_output) hash.update(bytes);
    size += bytes.size();
  });
  if (member) visit_.sink(*member, hashed);
  // What the sink read, it has accounted for.
  ObservedSource rest(hashed, [&](std::string_view bytes) {
    if (!member) visit_.budget.charge(path, bytes.size());
    visit_.budget.report_progress(bytes.size());
  });
  drain(rest);
  const std::lock_guard lock(mutex_);
  payload_[path] = hash.finish();
  ++contents_.verification.files;
  contents_.verification.bytes += size;
}

void BagChecker::add_problem(Problem::Kind kind, std::string path, std::string reason) {
  const std::lock_guard lock(mutex_);
  contents_.verification.problems.push_back({kind, std::move(path), std::move(reason)});
}

void BagChecker::compare(const Manifest& listed, const Manifest& found, std::string_view list_name) {
  for (const auto& [path, digest] : listed) {
    const auto match = found.find(path);
    if (match == found.end()) {
      add_problem(Problem::Kind::missing, path, fmt::format("{} lists it, and it is not there", list_name));
    } else if (match->second != digest) {
      add_problem(Problem::Kind::changed, path, fmt::format("it does not match its hash in {}", list_name));
    }
  }
  for (const auto& [path, digest] : found) {
    if (!listed.contains(path)) {
      add_problem(Problem::Kind::extra, path, fmt::format("{} does not list it", list_name));
    }
  }
}

BagContents BagChecker::finish() {
  Verification& result = contents_.verification;
  contents_.recognised = has_bundle_tags([this](std::string_view name) { return tags_.contains(name); });
  for (const std::string_view name : tag::required) {
    if (!tags_.contains(name)) add_problem(Problem::Kind::missing, std::string(name), "every bundle has one");
  }
  if (const auto header = tags_.find(tag::header); header != tags_.end() && !result.info.created) {
    add_problem(Problem::Kind::changed, header->first, "it does not describe a bundle");
  }
  if (auto signature = tags_.extract(std::string(tag::signature))) {
    contents_.signature = std::move(signature.mapped());
    result.signature = Verification::Signature::unchecked;
  }
  if (auto tag_manifest = tags_.extract(std::string(tag::tag_manifest))) {
    contents_.tag_manifest = std::move(tag_manifest.mapped());
    result.info.id = base::sha256_hex(contents_.tag_manifest);
    Manifest found;
    for (const auto& [path, text] : tags_) found[path] = base::sha256_hex(text);
    const Manifest listed = parse_manifest(contents_.tag_manifest);
    compare(listed, found, tag::tag_manifest);
    // Nothing holds a hash of this file, so only its form shows an edit.
    if (format_manifest(listed) != contents_.tag_manifest) {
      add_problem(Problem::Kind::changed, std::string(tag::tag_manifest), "it is not a plain list of hashes");
    }
  }
  if (const auto manifest = tags_.find(tag::manifest); manifest != tags_.end() && !visit_.is_own_output) {
    compare(parse_manifest(manifest->second), payload_, tag::manifest);
  }
  result.info.partial = says_partial(tags_[std::string(tag::info)]);
  contents_.records = parse_records(tags_[std::string(tag::records)]);

  // One problem a file: the first that was met, which is the cause of the rest.
  std::vector<Problem>& problems = result.problems;
  std::stable_sort(problems.begin(), problems.end(),
                   [](const Problem& a, const Problem& b) { return a.path < b.path; });
  problems.erase(std::unique(problems.begin(), problems.end(),
                             [](const Problem& a, const Problem& b) { return a.path == b.path; }),
                 problems.end());
  return std::move(contents_);
}

}  // namespace gpuforensics::bundle
