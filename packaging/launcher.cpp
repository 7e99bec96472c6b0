// The portable tarball's bin/gpuforensics. It is static, and starts the real program with the loader and
// libraries beside it. It sets no variable, so the programs that `collect` runs still get the system's
// libraries.

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  // The path that was executed, which is known even where /proc is not mounted.
  const auto* self =
      reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  std::error_code ignored;
  std::string libraries = std::filesystem::canonical(self, ignored).parent_path().parent_path() / "lib";
  std::string loader = libraries + "/ld.so";
  std::string program = libraries + "/gpuforensics";
  std::string option = "--library-path";

  std::vector<char*> arguments{loader.data(), option.data(), libraries.data(), program.data()};
  arguments.insert(arguments.end(), argv + (argc > 0 ? 1 : 0), argv + argc + 1);
  execv(loader.c_str(), arguments.data());
  std::perror(loader.c_str());
  std::fputs("Keep the unpacked folder whole. To put gpuforensics on PATH, link to it rather than copy it.\n",
             stderr);
  return 2;
}
