#pragma once

#include "attribute/rules/ruleset.hpp"
#include "extract/platforms.hpp"

// Each throws with the file and line of a mistake.
namespace gpuforensics::attribute {

Rule parse_rule(const base::Yaml& entry, const Condition::Macros& macros);
/// Adds to `table`, so that a site can give just the rows that it changes.
/// A row of the propagation table runs as a rule that demotes, in the stage `refine`.
Rule parse_propagation(const base::Yaml& row);
void parse_table(const base::Yaml& entry, Table& table);
Cause parse_cause(const base::Yaml& entry, const extract::Platforms& platforms);
std::vector<ActionTemplate> parse_remedy(const base::Yaml& entry, const extract::Platforms& platforms);

}  // namespace gpuforensics::attribute
