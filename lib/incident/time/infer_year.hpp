#pragma once

#include "incident/evidence.hpp"

namespace gpuforensics::incident {

/// Gives a year to yearless stamps and a date to those that count from boot, wherever the evidence allows.
/// Returns a clause that says where the year came from, if it had to be assumed.
std::string complete_dates(Evidences& evidences, Incident& incident);

/// Which of a file's boots a line is in, counted from 0.
std::uint32_t boot_of(const Evidence& evidence, std::uint64_t line);

}  // namespace gpuforensics::incident
