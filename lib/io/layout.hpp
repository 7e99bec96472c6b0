#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/artifact.hpp"

// Where things lie in a bundle. gpuforensics-bundle(5) is the specification.
namespace gpuforensics::bundle {

namespace tag {
constexpr std::string_view declaration = "bagit.txt";
constexpr std::string_view header = "bundle.json";
constexpr std::string_view records = "artifacts.jsonl";
constexpr std::string_view info = "bag-info.txt";
constexpr std::string_view manifest = "manifest-sha256.txt";
constexpr std::string_view tag_manifest = "tagmanifest-sha256.txt";
constexpr std::string_view signature = "tagmanifest-sha256.txt.sig";

/// What every bundle has.
constexpr std::array required = {declaration, header, records, info, manifest, tag_manifest};
}  // namespace tag

/// Ends the name of a bundle that is being written.
constexpr std::string_view unfinished_suffix = ".unfinished";

bool is_tag_file(std::string_view path);

/// The folder that holds the artifacts of `origin`, such that it and an artifact's name make its path.
std::string_view payload_prefix(Origin origin);
/// The artifact that a path within the bundle holds, if it lies where artifacts do.
std::optional<Artifact> artifact_at(std::string_view path);

/// Stands for an unknown mtime. GNU tar would warn about 0.
constexpr std::int64_t unknown_mtime = 1;
std::optional<base::Time> mtime_from_seconds(std::int64_t seconds);
std::int64_t mtime_to_seconds(std::optional<base::Time> mtime);

}  // namespace gpuforensics::bundle
