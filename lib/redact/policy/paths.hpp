#pragma once

#include <string_view>
#include <vector>

#include "redact/policy/policy.hpp"

// Which parts of a path, a URL, a repository or an image are not known to be public. Each function returns
// views into its argument, in order.
namespace gpuforensics::redact {

/// "ada" and "fit" from "/home/ada/fit/run.py". A component is public if it is on a list, or lies below
/// site-packages, a system's folder, or a public owner or domain.
std::vector<std::string_view> private_parts_of_path(const Policy& policy, const Vocabulary& vocabulary,
                                                    std::string_view path);

/// "kestrel" from "kestrel-8812.out": numbers, public words and the extension stay.
std::vector<std::string_view> private_parts_of_file_name(const Vocabulary& vocabulary, std::string_view name);

/// For the name of a file in a bundle. Its folders too keep their numbers and aliases, from which the
/// analysis reads jobs, hosts and ranks.
std::vector<std::string_view> private_parts_of_artifact(const Vocabulary& vocabulary, std::string_view name);

/// A script, a source file or a shared library, whose name is evidence.
bool names_code(std::string_view file_name);
/// Whether it ends in an extension such as ".json".
bool has_extension(std::string_view file_name);

/// The longest tail of the DNS name `name` that is in `list` and starts at a label. Empty if there is none.
std::string_view listed_tail(const WordSet& list, std::string_view name);

}  // namespace gpuforensics::redact
