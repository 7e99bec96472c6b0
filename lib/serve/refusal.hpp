#pragma once

#include <string>
#include <utility>

#include "base/error.hpp"

namespace gpuforensics::serve {

enum class HttpStatus {
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  request_timeout = 408,
  too_large = 413,
  unprocessable = 422,
  internal_error = 500,
  busy = 503,
  analysis_timeout = 504,
};

/// An Error with the HTTP status that it is answered with.
class Refusal : public base::Error {
 public:
  Refusal(HttpStatus status, std::string cause, std::string remedy)
      : base::Error("", std::move(cause), std::move(remedy)), status_(status) {}
  HttpStatus status() const { return status_; }

 private:
  HttpStatus status_;
};

inline Refusal server_failure(std::string cause) {
  return {HttpStatus::internal_error, std::move(cause), "Tell whoever runs this server."};
}

}  // namespace gpuforensics::serve
