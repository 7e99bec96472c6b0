#pragma once

#include <string>
#include <vector>

#include "render/report/report.hpp"

// What the ticket's sections share.
namespace gpuforensics::render {

using TicketRows = std::vector<std::vector<std::string>>;

/// The first row is the heading.
std::string ticket_table(const TicketRows& rows);
std::string ticket_time(const incident::Moment& moment);

/// What a vendor is asked to do, about which part, and on what grounds. Empty unless hardware is implicated.
std::string ticket_request(const ReportInput& dossier);

}  // namespace gpuforensics::render
