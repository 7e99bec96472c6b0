#include "support/support.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/json.hpp"

namespace gpuforensics::test {

namespace fs = std::filesystem;

TempDir::TempDir() : root_((fs::temp_directory_path() / "gpuforensics-test-XXXXXX").string()) {
  if (::mkdtemp(root_.data()) == nullptr) throw base::system_error(root_, "create it", errno);
}

TempDir::~TempDir() {
  // A sealed bundle's folders are read-only.
  std::error_code ignored;
  for (fs::recursive_directory_iterator it(root_, ignored), end; it != end; it.increment(ignored)) {
    if (it->symlink_status(ignored).type() == fs::file_type::directory) {
      fs::permissions(it->path(), fs::perms::owner_all, fs::perm_options::add, ignored);
    }
  }
  fs::remove_all(root_, ignored);
}

std::string TempDir::path(const std::string& relative) const {
  return relative.empty() ? root_ : root_ + "/" + relative;
}

std::string TempDir::write(const std::string& relative, std::string_view content) const {
  std::string file = path(relative);
  fs::create_directories(fs::path(file).parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

base::ProcessResult run_cli(std::vector<std::string> arguments, const std::string& input) {
  arguments.insert(arguments.begin(), build_path("gpuforensics"));
  return base::run({.argv = std::move(arguments), .input = input, .timeout = std::chrono::minutes(5)});
}

base::Json run_json(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const base::ProcessResult result = run_cli(std::move(arguments));
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return base::parse_json(result.out, "standard output");
}

base::ProcessResult run_shell(const std::string& script, const std::string& directory) {
  const char* path = std::getenv("PATH");
  return base::run(
      {.argv = {"bash", "-c", script},
       .environment = {{"PATH", build_path() + ":" + (path != nullptr ? path : "/usr/bin:/bin")}},
       .directory = directory,
       .timeout = std::chrono::minutes(5)});
}

void check_contains(const std::string& text, std::string_view part, bool wanted, const char* file, int line) {
  const std::string context = std::string(file) + ":" + std::to_string(line) +
                              (wanted ? " wants '" : " forbids '") + std::string(part) + "' in:\n" +
                              base::shorten(text, 6000);
  INFO(context);
  CHECK(base::contains(text, part) == wanted);
}

}  // namespace gpuforensics::test
