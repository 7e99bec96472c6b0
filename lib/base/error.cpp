#include "base/error.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

namespace gpuforensics::base {
namespace {

const char* remedy_for_errno(int code) {
  switch (code) {
    case ENOENT:
    case ENOTDIR:
      return "Check the path.";
    case EISDIR:
      return "Name a file, not a folder.";
    case EACCES:
    case EPERM:
      return "Check its permissions, or run as a user who has access.";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "Free some space, or write to another file system.";
    case EROFS:
      return "Write to another file system.";
    case EMFILE:
    case ENFILE:
      return "Raise the limit on open files (ulimit -n).";
    default:
      return "Fix that and run the command again.";
  }
}

}  // namespace

Error::Error(std::string place, std::string cause, std::string remedy)
    : std::runtime_error(place.empty() ? cause : place + ": " + cause),
      place_(std::move(place)),
      cause_(std::move(cause)),
      remedy_(std::move(remedy)) {}

Error system_error(std::string place, const std::string& action, int code) {
  return {std::move(place), "cannot " + action + ": " + std::generic_category().message(code),
          remedy_for_errno(code)};
}

}  // namespace gpuforensics::base
