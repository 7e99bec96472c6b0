#include "collect/this_machine.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "base/hostlist.hpp"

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

std::string local_time_text(base::Time time, const std::string& format) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
  std::tm local{};
  ::localtime_r(&seconds, &local);
  return base::format_time(time + std::chrono::seconds(local.tm_gmtoff), format);
}

std::string this_host() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? base::short_host(name.data()) : "localhost";
}

std::string this_user() {
  const passwd* user = ::getpwuid(::geteuid());
  return user != nullptr ? user->pw_name : variable("USER");
}

}  // namespace gpuforensics::collect
