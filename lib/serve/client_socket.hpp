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
  bool is_writable() const override { return true; }
  ssize_t read(char* buffer, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  int socket() const override { return socket_.get(); }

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

/// An HTTP server that answers one request on each connection, and reads none for longer than `timeout`.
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
