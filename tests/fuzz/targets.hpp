#pragma once

#include <stdexcept>
#include <string_view>

// Each target feeds any bytes to one family of parsers. A refusal is fine; a crash, a hang or any other
// exception is a finding.
namespace gpuforensics::fuzz {

void unwrap(std::string_view bytes);
void stamps(std::string_view bytes);
void hostlists(std::string_view bytes);
void pickles(std::string_view bytes);
void rules(std::string_view bytes);
void documents(std::string_view bytes);
void tools(std::string_view bytes);
/// Files in the layout of `head`: each begins with a line "==> NAME <==".
void incidents(std::string_view bytes);
void archives(std::string_view bytes);
void metrics(std::string_view bytes);
void redactor(std::string_view bytes);

/// Throws std::invalid_argument for an unknown name.
void run_target(std::string_view name, std::string_view bytes);

/// For what must hold of any input that a parser accepts.
inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

}  // namespace gpuforensics::fuzz
