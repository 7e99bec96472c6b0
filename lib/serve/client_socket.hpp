#pragma once

#include <httplib.h>

#include <array>
#include <list>
#include <mutex>
#include <string>
#include <string_view>

#include "base/system/file.hpp"
#include "serve/deadline.hpp"

namespace gpuforensics::serve {

/// How long a client may send nothing, take over its headers, or take over reading its answer.
constexpr std::chrono::seconds client_patience{10};

/// One client's socket. The HTTP library limits each read, so a client that sends a byte now and then could
/// keep a thread for good. Here all reading ends at a deadline.
class ClientSocket : public httplib::Stream {
 public:
  explicit ClientSocket(int socket) : socket_(socket) {}

  Deadline opened() const { return opened_; }
  /// Reading fails after `deadline`, or after that many more bytes.
  void limit_reading(Deadline deadline, std::size_t bytes = SIZE_MAX);
  /// The client has hung up, so nobody waits for the answer.
  bool is_abandoned() const;

  bool is_readable() const override;
#if HTTPLIB_MINOR_VERSION >= 20
  bool wait_readable() const override { return is_readable(); }
  bool wait_writable() const override { return true; }
#else
  bool is_writable() const override { return true; }
#endif
#if HTTPLIB_MINOR_VERSION >= 19
  time_t duration() const override { return 0; }
#endif
  ssize_t read(char* buffer, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  /// The library has no use for it but to turn away a descriptor above 1023, which select(2) could not watch.
  int socket() const override { return -1; }

 private:
  bool is_ready(short events, Deadline deadline) const;

  base::Fd socket_;
  Deadline opened_ = std::chrono::steady_clock::now();
  Deadline read_by_ = opened_;
  Deadline write_by_ = Deadline::max();
  std::size_t bytes_left_ = 0;
  /// The library reads headers a byte at a time.
  std::array<char, 16 * base::kib> received_{};
  std::string_view unread_;
};

/// An HTTP server that answers one request on each connection, and reads no headers for longer than
/// `timeout`. A handler that reads a body sets the limits for that.
///
/// The library has no setting for either, so this overrides how it serves a socket. That interface changed in
/// versions 0.18, 0.19 and 0.20.
class DeadlineServer : public httplib::Server {
 public:
  /// `clients` is how many requests its handlers will hold at once.
  DeadlineServer(std::size_t clients, base::Duration timeout);

  /// For a handler: the connection that its request came on.
  static ClientSocket& connection();

 private:
  bool process_and_close_socket(int socket) override;
  void begin_headers(int socket);
  void end_headers(int socket);

  base::Duration timeout_;
  std::mutex mutex_;
  /// The sockets whose headers have not all come, oldest first.
  std::list<int> sending_headers_;
};

}  // namespace gpuforensics::serve
