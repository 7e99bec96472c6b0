#pragma once

#include "cli/framework/command.hpp"

// The program's commands. Each is defined in the file of its name.
namespace gpuforensics::cli {

Command collect_command();
Command verify_command();

Command attribute_command();
Command jobs_command();
Command timeline_command();
Command logs_command();
Command matrix_command();
Command triage_command();
Command diff_command();
Command stack_command();
Command telemetry_command();

Command redact_command();
Command reveal_command();
Command report_command();

Command isolate_command();
Command certify_command();
Command fleet_command();
Command remediate_command();
Command watch_command();

Command rules_command();
Command serve_command();

}  // namespace gpuforensics::cli
