#pragma once

#include <map>
#include <string>

#include "assess/catalogue.hpp"
#include "attribute/analysis.hpp"

namespace gpuforensics::test {

using Files = std::map<std::string, std::string>;

/// All the evidence of a synthetic job with one rank on each of gpu01 to gpu03, on sound nodes. It failed
/// twice with a watchdog timeout: once as its logs show, and once as its recipe says.
Files complete_evidence();

/// `files`, with `from` replaced in each file whose name contains `where`. Fails the test if there is no
/// `from`.
Files changed(Files files, const std::string& where, const std::string& from, const std::string& to);
/// `files`, without those whose names contain `where`.
Files without(Files files, const std::string& where);
Files with(Files files, const std::string& name, const std::string& text);

const assess::CheckCatalogue& built_in_catalogue();

}  // namespace gpuforensics::test
