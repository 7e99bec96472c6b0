#pragma once

#include <string>
#include <vector>

namespace gpuforensics::test {

/// What the product makes of one file, a fact a line: "gpu07 gpu 3 0000:5d:00.0 temperature=41 …".
std::string read_node_file(const std::string& name, const std::string& text);

/// A synthetic file, and parts that its reading must and must not have.
struct ReaderCase {
  std::string what;
  std::string name;
  std::string text;
  std::vector<std::string> has;
  std::vector<std::string> lacks;
};

/// Checks each case as it is, with CRLF line ends, and with its start or its end cut off.
void check_reader_cases(const std::vector<ReaderCase>& cases);

}  // namespace gpuforensics::test
