#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "base/yaml.hpp"

// Small conversions that the collectors share.
namespace gpuforensics::collect {

base::Duration positive_duration(const base::Yaml& value);
/// Throws unless the file's `version` is absent or 1. `what` names the kind of file.
void require_version(const base::Yaml& file, std::string_view what);

/// An environment variable, or "".
std::string variable(const std::string& name);

/// This machine's present offset from UTC, in which an operator types times.
base::Zone local_zone();
std::int64_t epoch_seconds(base::Time time);
base::Time from_epoch(std::int64_t seconds);

/// As it would be typed into a shell.
std::string command_line(const std::vector<std::string>& argv);
/// The last line of a tool's complaint, short and printable, or `fallback` if it said nothing.
std::string complaint(std::string_view output, std::string fallback);

/// One part of a file name, made of letters, digits, dots, dashes and underscores.
std::string safe_name(std::string_view text);
/// A relative path that cannot lead upwards.
std::string confined_path(std::string_view path);

}  // namespace gpuforensics::collect
