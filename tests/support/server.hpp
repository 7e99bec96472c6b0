#pragma once

#include <httplib.h>

#include <string>
#include <thread>

#include "support/support.hpp"

namespace gpuforensics::test {

/// Serves on a free loopback port for as long as it lives.
class Serving {
 public:
  explicit Serving(httplib::Server& server)
      : server_(server),
        port_(server.bind_to_any_port("127.0.0.1")),
        thread_([&server] { server.listen_after_bind(); }) {
    while (port_ > 0 && !server.is_running()) std::this_thread::yield();
  }
  ~Serving() {
    server_.stop();
    thread_.join();
  }

  int port() const { return port_; }
  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }

 private:
  httplib::Server& server_;
  int port_;
  std::thread thread_;
};

/// Writes cert.pem and key.pem, self-signed for 127.0.0.1.
inline void make_certificate(const TempDir& folder) {
  REQUIRE(run_shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
                    "-out cert.pem "
                    "-subj /CN=test -addext subjectAltName=IP:127.0.0.1",
                    folder.path())
              .ok());
}

}  // namespace gpuforensics::test
