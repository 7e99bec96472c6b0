#include "collect/this_machine.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

base::Zone local_zone() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  ::localtime_r(&now, &local);
  return base::Zone::fixed(std::chrono::seconds(local.tm_gmtoff));
}

std::string this_host() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? base::short_host(name.data()) : "localhost";
}

std::string this_user() {
  const passwd* user = ::getpwuid(::geteuid());
  return user != nullptr ? user->pw_name : variable("USER");
}

bool is_installed(const std::string& program) {
  if (base::contains(program, "/")) return ::access(program.c_str(), X_OK) == 0;
  const std::string path = variable("PATH");
  return std::ranges::any_of(base::split(path, ':'), [&](std::string_view folder) {
    return ::access((std::string(folder) + "/" + program).c_str(), X_OK) == 0;
  });
}

}  // namespace gpuforensics::collect
