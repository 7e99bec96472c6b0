// Build step: embed OUTPUT ROOT FILE... writes the source that defines base::embedded_files().

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "base/error.hpp"
#include "base/yaml.hpp"
#include "string_view_literal.hpp"

int main(int argc, char** argv) {
  namespace base = gpuforensics::base;
  std::map<std::string, std::string> files;
  for (int i = 3; i < argc; ++i) {
    std::ostringstream text;
    text << std::ifstream(argv[i], std::ios::binary).rdbuf();
    files[std::filesystem::path(argv[i]).lexically_relative(argv[2]).string()] = text.str();
  }

  std::ostringstream out;
  out << "#include \"base/embedded.hpp\"\n\n"
      << "std::span<const gpuforensics::base::EmbeddedFile> gpuforensics::base::embedded_files() {\n"
      << "  static constexpr EmbeddedFile files[] = {\n";
  try {
    for (const auto& [name, text] : files) {
      const std::string tree = name.ends_with(".yaml") ? base::Yaml::parse(text, name).pack() : "";
      out << "{" << string_view_literal(name) << ",\n"
          << string_view_literal(text) << ",\n"
          << string_view_literal(tree) << "},\n";
    }
  } catch (const base::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  out << "  };\n  return files;\n}\n";
  return (std::ofstream(argv[1]) << out.str()).flush() ? 0 : 1;
}
