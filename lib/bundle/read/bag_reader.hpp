#pragma once

#include <optional>
#include <string>

#include "bundle/read/budget.hpp"
#include "bundle/read/verify.hpp"
#include "io/member.hpp"

// Reads a bundle in one pass, in whatever order its members come, hashing as it goes.
namespace gpuforensics::bundle {

struct BagContents {
  /// False if nothing in it belongs to a bundle.
  bool recognised = false;
  Verification verification;
  std::vector<Record> records;
  std::string tag_manifest;
  std::string signature;
};

struct BagVisit {
  /// What errors call the bundle.
  std::string name;
  const base::Limits& limits;
  Budget& budget;
  base::ThreadPool& pool;
  /// Told each artifact in a fixed order, on the caller's thread. It may rename it, or return false to have
  /// it only hashed.
  std::function<bool(Artifact&)> admit;
  MemberSink sink;
  Purpose purpose = Purpose::analysis;
  /// See Input.
  bool is_own_output = false;
};

/// `source` is an archive, which may be compressed.
BagContents read_bag_archive(ByteSource& source, const BagVisit& visit);
BagContents read_bag_folder(const std::string& path, const BagVisit& visit);
/// Either, or standard input for "-". Throws if it cannot be read.
BagContents read_bag_at(const std::string& path, const BagVisit& visit);

/// What a bundle shows at first sight.
struct BagGlance {
  BundleInfo info;  // without its id
  std::optional<Artifact> first_file;
};

/// Empty unless it is a bundle. Little more than the start of one is read, or needed.
std::optional<BagGlance> glance_at_archive(ByteSource& source, const std::string& name);
std::optional<BagGlance> glance_at_folder(const std::string& path);

}  // namespace gpuforensics::bundle
