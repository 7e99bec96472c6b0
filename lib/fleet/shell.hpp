#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/subprocess.hpp"

// Running the commands that an operator wrote.
namespace gpuforensics::fleet {

/// Polled while waiting. True means that the user asked to stop.
using Cancelled = std::function<bool()>;
using Placeholders = std::map<std::string, std::string>;

/// Replaces each {name} with its value as one shell word. Other braces, and ${name}, stay as they are.
std::string fill_command(std::string_view command, const Placeholders& values);

/// True if `word` is neither a flag nor special to a shell, however a command quotes or forwards it.
bool is_plain_word(std::string_view word);
/// Throws for one that is no plain word.
void require_host_names(const std::vector<std::string>& hosts);

base::ProcessResult run_in_shell(const std::string& command, base::Duration timeout,
                                 const Cancelled& cancelled = {});
/// The shell could not parse the command or find its program, so the result says nothing about any node.
bool never_started(const base::ProcessResult& result);
/// "exited with status 1: its last line of errors", or "did not end within 5 min".
std::string describe_failure(const base::ProcessResult& result);

/// Saves both of its streams as NAME.log in `folder`, which is created. An earlier run's file stays, and this
/// one becomes NAME.2.log.
void keep_output(const std::string& folder, const std::string& name, const base::ProcessResult& result);

/// Runs scontrol, kubectl or the like and returns its output. Throws if it fails or takes over a minute.
std::string run_client(const std::vector<std::string>& argv);

/// The same for a question that may go unanswered: the output is empty if it fails or takes over 30 seconds.
std::string answer_or_nothing(std::vector<std::string> argv, const Cancelled& cancelled);

/// This program's own path, for commands that call it again.
std::string own_program();

}  // namespace gpuforensics::fleet
