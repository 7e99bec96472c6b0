#pragma once

#include <string>
#include <string_view>

#include "base/system/file.hpp"
#include "serve/server.hpp"

namespace gpuforensics::serve {

/// A request's body, in a private temporary folder that goes with it.
class Upload {
 public:
  Upload();
  ~Upload();
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;

  void append(std::string_view bytes) { base::write_all(file_.get(), bytes, "the upload"); }
  std::string path() const { return folder_ + "/upload"; }

 private:
  std::string folder_;
  base::Fd file_;
};

/// The verdict on the upload at `path`, which is a list of observations or else any input. Throws a Refusal,
/// which never names a path of the server.
attribute::Verdict judge_upload(const std::string& path, bool is_observations,
                                const bundle::Overrides& overrides,
                                const std::shared_ptr<const attribute::Ruleset>& ruleset,
                                const base::Limits& limits);

}  // namespace gpuforensics::serve
