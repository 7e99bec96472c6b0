#include "serve/client_socket.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace gpuforensics::serve {
namespace {

/// Past this many clients that are still sending headers, the oldest is dropped, so a thread is always free.
constexpr std::size_t most_sending_headers = 128;
/// Threads beyond those and --max-clients, which keep the health check and refusals prompt.
constexpr std::size_t spare_threads = 16;
/// Far above what clients send. The library would hold any amount in memory.
constexpr std::size_t most_header_bytes = 64 * base::kib;

thread_local ClientSocket* current_connection = nullptr;

}  // namespace

void ClientSocket::limit_reading(Deadline deadline, std::size_t bytes) {
  read_by_ = deadline;
  bytes_left_ = bytes;
}

bool ClientSocket::is_ready(short events, Deadline deadline) const {
  pollfd waiting{socket_.get(), events, 0};
  int ready = -1;
  do {
    ready = ::poll(&waiting, 1, milliseconds_until(deadline, client_patience));
  } while (ready < 0 && errno == EINTR);
  return ready > 0;
}

bool ClientSocket::is_abandoned() const { return is_ready(POLLRDHUP, opened_); }

bool ClientSocket::is_readable() const {
  return bytes_left_ > 0 && std::chrono::steady_clock::now() < read_by_ &&
         (!unread_.empty() || is_ready(POLLIN, read_by_));
}

ssize_t ClientSocket::read(char* buffer, std::size_t size) {
  if (!is_readable()) return -1;
  if (unread_.empty()) {
    const ssize_t got = ::recv(socket_.get(), received_.data(), received_.size(), MSG_DONTWAIT);
    if (got <= 0) return got;
    unread_ = {received_.data(), static_cast<std::size_t>(got)};
  }
  const std::size_t copied = unread_.copy(buffer, std::min(size, bytes_left_));
  unread_.remove_prefix(copied);
  bytes_left_ -= copied;
  // "100 Continue" is written before the body is read, and is not the start of the answer.
  write_by_ = Deadline::max();
  return static_cast<ssize_t>(copied);
}

ssize_t ClientSocket::write(const char* bytes, std::size_t size) {
  const Deadline now = std::chrono::steady_clock::now();
  write_by_ = std::min(write_by_, now + client_patience);
  if (now > write_by_ || !is_ready(POLLOUT, write_by_)) return -1;
  return ::send(socket_.get(), bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

DeadlineServer::DeadlineServer(std::size_t clients, base::Duration timeout) : timeout_(timeout) {
  // The handler that reads a body applies --max-body. Newer versions of the library have a limit of their
  // own.
  set_payload_max_length(SIZE_MAX);
  new_task_queue = [clients] {
    return new httplib::ThreadPool(clients + most_sending_headers + spare_threads);
  };
}

ClientSocket& DeadlineServer::connection() { return *current_connection; }

void DeadlineServer::begin_headers(int socket) {
  const std::lock_guard lock(mutex_);
  sending_headers_.push_back(socket);
  if (sending_headers_.size() <= most_sending_headers) return;
  ::shutdown(sending_headers_.front(), SHUT_RDWR);
  sending_headers_.pop_front();
}

void DeadlineServer::end_headers(int socket) {
  const std::lock_guard lock(mutex_);
  sending_headers_.remove(socket);
}

bool DeadlineServer::process_and_close_socket(int socket) {
  ClientSocket client(socket);
  current_connection = &client;
  client.limit_reading(client.opened() + std::min<base::Duration>(timeout_, client_patience),
                       most_header_bytes);
  begin_headers(socket);
  bool closed = false;
  const auto after_headers = [&](httplib::Request& request) {
    end_headers(socket);
    // The library would send only that range of a document, under the status of a whole one.
    request.ranges.clear();
  };
#if HTTPLIB_MINOR_VERSION >= 18
  const bool answered = process_request(client, "", 0, "", 0, true, closed, after_headers);
#else
  const bool answered = process_request(client, true, closed, after_headers);
#endif
  end_headers(socket);
  current_connection = nullptr;
  return answered;
}

}  // namespace gpuforensics::serve
