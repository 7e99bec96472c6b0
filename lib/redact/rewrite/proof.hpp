#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "attribute/verdict/verdict.hpp"
#include "redact/rewrite/leak_search.hpp"
#include "redact/rewrite/request.hpp"
#include "redact/rewrite/rewriter.hpp"

namespace gpuforensics::redact {

/// Reads the finished bundle at `path` as its recipient would. Throws if `leaks` finds a value in a file, a
/// name or a record, and names it by its alias. Returns its verdict, if it has one.
std::optional<attribute::Verdict> prove_clean(const std::string& path, const RedactionRequest& request,
                                              const LeakSearch& leaks, const Aliases& aliases,
                                              base::ThreadPool& pool);

/// How `sanitized` differs from `original` under the aliases, as clauses. `names` gives the sanitized name
/// of each file whose line numbers should be unchanged.
std::vector<std::string> verdict_differences(const attribute::Verdict& original,
                                             const attribute::Verdict& sanitized, const Rewriter& rewriter,
                                             const std::map<std::string, std::string>& names);

}  // namespace gpuforensics::redact
