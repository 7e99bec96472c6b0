#include "collect/backends/http.hpp"

#include <curl/curl.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <thread>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "base/web/percent.hpp"
#include "collect/command_text.hpp"
#include "collect/context.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

std::string read_token(const Backend& backend, const std::string& flag) {
  if (backend.token_file.empty() && backend.token_variable.empty()) return {};
  const bool is_in_file = !backend.token_file.empty();
  const std::string text = is_in_file
                               ? base::decode_saved_text(base::read_file(backend.token_file, base::mib))
                               : variable(backend.token_variable);
  const auto words = base::words(text);
  if (words.size() != 1) {
    throw base::Error(is_in_file ? backend.token_file : "$" + backend.token_variable,
                      words.empty() ? "it holds no token" : "it holds more than a token",
                      fmt::format("Put the bearer token for {} there, by itself.", flag));
  }
  return std::string(words.front());
}

std::size_t append_body(char* bytes, std::size_t /*one*/, std::size_t count, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() + count > base::Limits{}.document_bytes) return 0;
  text.append(bytes, count);
  return count;
}

int abort_if_stopped(void* cancelled, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  const auto& is_cancelled = *static_cast<const std::function<bool()>*>(cancelled);
  return is_cancelled && is_cancelled() ? 1 : 0;
}

long in_milliseconds(base::Duration duration) {
  return static_cast<long>(std::chrono::ceil<std::chrono::milliseconds>(duration).count());
}

bool may_pass(CURLcode code, long status) {
  return code == CURLE_COULDNT_CONNECT || code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
         code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE || status == 429 || status >= 500;
}

}  // namespace

struct HttpClient::State {
  std::function<bool()> cancelled;
  std::string url;
  std::string public_url;
  std::vector<std::string> secrets;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{curl_easy_init(), curl_easy_cleanup};

  bool stopped() const { return cancelled && cancelled(); }

  /// A server may repeat the request's headers in its complaint.
  std::string problem_in(const Response& response) const {
    std::string said = base::json_text(base::try_parse_json(response.body).value_or(base::Json()), "error");
    if (said.empty() && !base::trim(response.body).starts_with('<')) said = response.body;
    for (const std::string& secret : secrets) {
      if (!secret.empty()) said = base::replace_all(said, secret, "[credential]");
    }
    return fmt::format("the server answered {}: {}", response.status, complaint(said, "it gave no reason"));
  }
};

HttpClient::HttpClient(const Backend& backend, const std::string& flag, const Config& config,
                       std::function<bool()> cancelled)
    : state_(new State{std::move(cancelled)}) {
  std::string scheme;
  std::string password;
  std::string rest;
  if (!RE2::FullMatch(backend.url, R"((https?://)(?:[^/:@\s]*:?([^/\s]*)@)?([^@?#\s/][^?#\s]*?)/*)", &scheme,
                      &password, &rest)) {
    throw base::Error(flag, "this is not the address of a server",
                      "Write it like https://metrics.example.com:9090.");
  }
  if (base::printable(backend.tenant) != backend.tenant) {
    throw base::Error(flag, "the tenant holds a control character", "Give its name on one line.");
  }
  const std::string token = read_token(backend, flag);
  state_->url = backend.url.substr(0, backend.url.find_last_not_of('/') + 1);
  state_->public_url = scheme + rest;
  state_->secrets = {token, password};
  if (!token.empty()) add_header("Authorization: Bearer " + token);
  if (!backend.tenant.empty()) add_header("X-Scope-OrgID: " + backend.tenant);

  CURL* curl = state_->curl.get();
  if (curl == nullptr)
    throw base::Error(flag, "libcurl could not start", "Check that it is installed properly.");

  curl_easy_setopt(curl, CURLOPT_USERAGENT, "gpuforensics");
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, in_milliseconds(config.connect_timeout));
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, in_milliseconds(config.host_timeout));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_body);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &state_->cancelled);
  if (!backend.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, backend.ca_file.c_str());
}

HttpClient::~HttpClient() = default;

void HttpClient::add_header(const std::string& header) {
  state_->headers.reset(curl_slist_append(state_->headers.release(), header.c_str()));
  curl_easy_setopt(state_->curl.get(), CURLOPT_HTTPHEADER, state_->headers.get());
}

const std::string& HttpClient::public_url() const { return state_->public_url; }

Response HttpClient::get(const std::string& path, const Parameters& parameters) {
  std::string url = state_->url + path;
  for (const auto& [name, value] : parameters) {
    url += fmt::format("{}{}={}", &name == &parameters.front().first ? '?' : '&', base::percent_encoded(name),
                       base::percent_encoded(value));
  }
  CURL* curl = state_->curl.get();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    Response response;
    if (state_->stopped()) return {.problem = stopped_reason};
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
    const base::Time started = base::now();
    const CURLcode code = curl_easy_perform(curl);
    response.duration = base::now() - started;
    if (code == CURLE_OK) curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
    if (response.status == 200) return response;
    if (code == CURLE_ABORTED_BY_CALLBACK) return {.problem = stopped_reason};
    response.problem = code == CURLE_OK ? state_->problem_in(response)
                       : code == CURLE_WRITE_ERROR
                           ? "its reply was too large"
                           : fmt::format("the request failed: {}", curl_easy_strerror(code));
    // This is how gRPC and Loki word their limits on a message.
    response.is_too_large = code == CURLE_WRITE_ERROR ||
                            base::contains_any(response.body, {"larger than max", "larger than the max"});
    if (tries == most_tries || response.is_too_large || !may_pass(code, response.status)) return response;
    std::this_thread::sleep_for(tries * tries * std::chrono::milliseconds(250));
  }
}

std::string HttpClient::describe(const std::string& path, const Parameters& parameters) const {
  std::vector<std::string> argv{"curl", "--get", state_->public_url + path};
  for (const auto& [name, value] : parameters) {
    argv.insert(argv.end(), {"--data-urlencode", fmt::format("{}={}", name, value)});
  }
  return command_line(argv);
}

}  // namespace gpuforensics::collect
