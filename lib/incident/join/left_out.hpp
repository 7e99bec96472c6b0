#pragma once

#include <optional>
#include <string_view>

#include "extract/text_type.hpp"
#include "io/record.hpp"

// Files that were not collected because nothing is read from their type, such as source code. Each leaves a
// record with its type and the reason, so that a bundle's verdict still says what the folder held.
namespace gpuforensics::incident {

/// The record for a file that is source code, a document, data or a report of ours. Nothing for any other,
/// since evidence that was not sealed cannot be had again. It is a `bundle::TextScreen`.
std::optional<bundle::Record> leave_out_unless_evidence(std::string_view name, std::string_view head);

/// The type of the file, if `leave_out_unless_evidence` made the record.
std::optional<extract::TextType> left_out_type(const bundle::Record& record);

}  // namespace gpuforensics::incident
