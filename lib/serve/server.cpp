#include "serve/server.hpp"

#include <fmt/core.h>
#include <httplib.h>
#include <sys/socket.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>

#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/verdict_json.hpp"
#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "render/terminal/rules_views.hpp"
#include "serve/access.hpp"
#include "serve/client_socket.hpp"
#include "serve/refusal.hpp"
#include "serve/upload.hpp"
#include "serve/worker.hpp"

namespace gpuforensics::serve {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* attribute_path = "/v1/attribute";
constexpr const char* json_type = "application/json";
/// How much may arrive between two pieces of a body: a chunk's size, or a form's boundary and headers. The
/// library holds these bytes in memory, and does not count them towards the body.
constexpr std::size_t most_framing_bytes = base::mib;
/// How long the body of a refused request is read, which is enough for its client to finish a small one.
constexpr std::chrono::seconds discard_time{2};

/// Limits how many requests do something at once.
class LimitedSlots {
 public:
  explicit LimitedSlots(std::uint64_t count) : free_(count) {}

  /// Gives the slot back when it is destroyed. Throws if none came free by `deadline`, or the client left.
  std::shared_ptr<void> hold(Deadline deadline, const ClientSocket& client) {
    std::unique_lock lock(mutex_);
    while (free_ == 0) {
      if (std::chrono::steady_clock::now() >= deadline || client.is_abandoned())
        throw Refusal(HttpStatus::busy, "the server is busy", "Try again in a moment.");
      freed_.wait_for(lock, check_interval);
    }
    --free_;
    return {this, [](LimitedSlots* slots) { slots->release(); }};
  }

 private:
  void release() {
    const std::lock_guard lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::uint64_t free_;
};

struct Service {
  const ServerOptions& options;
  const Workers& workers;
  LimitedSlots clients{options.clients};
  LimitedSlots analyses{options.threads};
  /// The answer to each GET, by path.
  std::map<std::string, std::string> documents;
};

std::map<std::string, std::string> fixed_documents(const attribute::Ruleset& ruleset) {
  std::map<std::string, std::string> documents{
      {"/healthz",
       base::dump_json({{"status", "ok"}, {"version", base::version()}, {"ruleset", ruleset.version}})},
      {"/v1/rules", base::dump_json(render::rules_json(ruleset))},
      {"/openapi.json", std::string(base::resource_text("schemas/openapi.json"))}};
  for (const std::string& name : base::resource_names("schemas/")) {
    if (name.ends_with(".schema.json")) documents['/' + name] = base::resource_text(name);
  }
  return documents;
}

void send_refusal(const Refusal& refusal, Response& response) {
  response.status = static_cast<int>(refusal.status());
  if (refusal.status() == HttpStatus::unauthorized) response.set_header("WWW-Authenticate", "Bearer");
  if (refusal.status() == HttpStatus::busy) response.set_header("Retry-After", "1");
  response.set_content(
      base::dump_json(
          {{"schema", "gpuforensics.error/1"}, {"error", refusal.what()}, {"remedy", refusal.remedy()}}),
      json_type);
}

/// Runs `answer`, and turns whatever it throws into a response.
void respond(Response& response, const std::function<void()>& answer) {
  try {
    answer();
  } catch (const Refusal& refusal) {
    send_refusal(refusal, response);
  } catch (const std::exception& error) {
    send_refusal(server_failure(error.what()), response);
  }
}

void require_access(const ServerOptions& options, const Request& request) {
  if (options.token.empty() && !names_loopback(request.get_header_value("Host"))) {
    throw Refusal(HttpStatus::forbidden, "without a token, the server answers only to a loopback name",
                  "Use localhost, or start it with --token-file.");
  }
  if (!options.token.empty() && !bears_token(request.get_header_value("Authorization"), options.token)) {
    throw Refusal(HttpStatus::unauthorized, "the token is missing or wrong",
                  "Send the header 'Authorization: Bearer TOKEN'.");
  }
}

void send_document(const Service& service, const Request& request, Response& response) {
  if (request.path != "/healthz") require_access(service.options, request);
  const std::string* document = base::lookup(service.documents, request.path);
  if (document == nullptr && request.path != attribute_path)
    throw Refusal(HttpStatus::not_found, "there is no such path", "See /openapi.json.");
  if (document == nullptr || (request.method != "GET" && request.method != "HEAD")) {
    response.set_header("Allow", document == nullptr ? "POST" : "GET, HEAD");
    throw Refusal(HttpStatus::method_not_allowed, "this path does not take that method",
                  "See /openapi.json.");
  }
  response.status = 200;
  response.set_content(*document, json_type);
}

/// What a worker needs to know of a request, apart from its body.
base::Json task_of(const Request& request) {
  base::Json task{
      {"is_observations", base::lower(request.get_header_value("Content-Type")).starts_with(json_type)}};
  for (const auto& parameter : request.params) {
    if (!base::has(base::words("job attempt nodes tz explain"), parameter.first)) {
      throw Refusal(HttpStatus::bad_request,
                    fmt::format("'{}' is not a parameter", base::shorten(parameter.first, 60)),
                    "Use job, attempt, nodes, tz or explain.");
    }
    task[parameter.first] = request.get_param_value(parameter.first);
  }
  return task;
}

/// Runs in a worker.
std::string verdict_for(const base::Json& task, const std::shared_ptr<const attribute::Ruleset>& ruleset,
                        const base::Limits& limits) {
  const auto text = [&](std::string_view key) { return base::json_text(task, key); };
  const bundle::Overrides overrides{
      .job = text("job"), .attempt = text("attempt"), .nodes = text("nodes"), .tz = text("tz")};
  return base::dump_json(attribute::to_json(
      judge_upload(text("upload"), task.at("is_observations") == true, overrides, ruleset, limits),
      text("explain") == "true"));
}

Refusal body_too_large(const ServerOptions& options) {
  return {HttpStatus::too_large, "the body is larger than " + base::format_size(options.body_bytes),
          "Send less, or raise the server's --max-body."};
}

/// Hands the body, or a form's one part, to `take`. False if it is not whole by `deadline`.
bool read_body(const Request& request, const httplib::ContentReader& reader, Deadline deadline,
               const std::function<bool(std::string_view)>& take) {
  // Without either header a request has no body, but the library would read until the client hangs up.
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) return true;
  ClientSocket& client = DeadlineServer::connection();
  client.limit_reading(deadline, most_framing_bytes);
  const auto receive = [&](const char* bytes, std::size_t size) {
    client.limit_reading(deadline, most_framing_bytes);
    return take({bytes, size});
  };
  if (!request.is_multipart_form_data()) return reader(receive);
  // The library would unpack a compressed form first, and its framing could then be of any size.
  if (request.has_header("Content-Encoding")) return false;
  int parts = 0;
  return reader([&](const auto& /*part*/) { return ++parts == 1; }, receive);
}

void receive_upload(const ServerOptions& options, const Request& request,
                    const httplib::ContentReader& reader, Deadline deadline, Upload& upload) {
  std::uint64_t size = 0;
  auto heard = std::chrono::steady_clock::now();
  const bool is_whole = read_body(request, reader, deadline, [&](std::string_view bytes) {
    size += bytes.size();
    if (size > options.body_bytes) return false;
    upload.append(bytes);
    heard = std::chrono::steady_clock::now();
    return true;
  });
  if (size > options.body_bytes) throw body_too_large(options);
  if (!is_whole && std::chrono::steady_clock::now() >= std::min(deadline, heard + client_patience)) {
    throw Refusal(HttpStatus::request_timeout, "the body came too slowly",
                  "Send it again, or raise the server's --timeout.");
  }
  if (!is_whole || size == 0)
    throw Refusal(HttpStatus::bad_request,
                  "the body is empty or cut short, or a form that is compressed or has several parts",
                  "Send one bundle, or a list of observations as application/json.");
}

/// A client that is still sending would see a reset connection instead of its refusal.
void discard_body(const Request& request, const httplib::ContentReader& reader) {
  const Deadline deadline = std::chrono::steady_clock::now() + discard_time;
  read_body(request, reader, deadline,
            [&](std::string_view /*bytes*/) { return std::chrono::steady_clock::now() < deadline; });
}

void send_verdict(Service& service, const Request& request, const httplib::ContentReader& reader,
                  Response& response) {
  const ServerOptions& options = service.options;
  const ClientSocket& connection = DeadlineServer::connection();
  const Deadline deadline = connection.opened() + options.timeout;
  base::Json task;
  std::shared_ptr<void> client;
  try {
    require_access(options, request);
    task = task_of(request);
    if (static_cast<std::uint64_t>(base::parse_int(request.get_header_value("Content-Length")).value_or(0)) >
        options.body_bytes)
      throw body_too_large(options);
    client = service.clients.hold(connection.opened(), connection);
  } catch (const Refusal&) {
    discard_body(request, reader);
    throw;
  }
  Upload upload;
  receive_upload(options, request, reader, deadline, upload);
  const std::shared_ptr<void> analysis = service.analyses.hold(deadline, connection);
  task["upload"] = upload.path();
  response.set_content(service.workers.run(task, deadline, [&] { return connection.is_abandoned(); }),
                       json_type);
  response.status = 200;
}

void add_routes(Service& service, httplib::Server& server) {
  // Everything but an upload is answered here, before any body is read into memory.
  server.set_pre_routing_handler([&service](const Request& request, Response& response) {
    if (request.method == "POST" && request.path == attribute_path)
      return httplib::Server::HandlerResponse::Unhandled;
    respond(response, [&] { send_document(service, request, response); });
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post(attribute_path,
              [&service](const Request& request, Response& response, const httplib::ContentReader& reader) {
                respond(response, [&] { send_verdict(service, request, reader, response); });
              });
}

/// Returns the port.
int bind_server(const ServerOptions& options, httplib::Server& server) {
  const auto listener = std::make_shared<int>(-1);
  // The library's own options would let a second server share the port, and its backlog is five.
  server.set_socket_options([listener](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    *listener = socket;
  });
  const int port = options.port == 0                                 ? server.bind_to_any_port(options.host)
                   : server.bind_to_port(options.host, options.port) ? options.port
                                                                     : -1;
  if (port < 0) {
    throw base::Error(
        fmt::format("{}:{}", options.host, options.port), "cannot listen there",
        "Check that the address is this machine's and the port is free, or give another with --listen.");
  }
  listen(*listener, SOMAXCONN);
  return port;
}

}  // namespace

void run_server(const ServerOptions& options, const std::shared_ptr<const attribute::Ruleset>& ruleset,
                const std::function<void(const std::string& url)>& on_ready,
                const std::function<bool()>& should_stop) {
  require_safe(options);
  const Workers workers([&](const base::Json& task) { return verdict_for(task, ruleset, options.limits); });
  Service service{.options = options, .workers = workers, .documents = fixed_documents(*ruleset)};
  DeadlineServer server(options.clients, options.timeout);
  add_routes(service, server);
  const int port = bind_server(options, server);
  on_ready(fmt::format(fmt::runtime(base::contains(options.host, ":") ? "http://[{}]:{}" : "http://{}:{}"),
                       options.host, port));

  std::future<bool> listening =
      std::async(std::launch::async, [&server] { return server.listen_after_bind(); });
  while (listening.wait_for(check_interval) != std::future_status::ready) {
    if ((!should_stop() && workers.can_start()) || !server.is_running()) continue;
    server.stop();
    listening.wait();
  }
  if (!listening.get())
    throw base::Error("", "the server could no longer accept connections", "Start it again.");
  if (!should_stop() && !workers.can_start())
    throw base::Error("", "the process that starts the server's analyses was killed",
                      "Start the server again.");
}

}  // namespace gpuforensics::serve
