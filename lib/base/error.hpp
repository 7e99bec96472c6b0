#pragma once

#include <stdexcept>
#include <string>

namespace gpuforensics::base {

/// The one error type. Only cli/ turns it into a message and an exit code.
class Error : public std::runtime_error {
 public:
  /// `place` is a path or `file:line`, and may be empty. `cause` is a clause with no full stop, and
  /// `remedy` a sentence that tells the user what to do next.
  Error(std::string place, std::string cause, std::string remedy);

  const std::string& place() const { return place_; }
  const std::string& cause() const { return cause_; }
  const std::string& remedy() const { return remedy_; }

 private:
  std::string place_;
  std::string cause_;
  std::string remedy_;
};

/// The error for a failed system call. `action` completes "cannot …", and the remedy follows from `code`.
Error system_error(std::string place, const std::string& action, int code);

}  // namespace gpuforensics::base
