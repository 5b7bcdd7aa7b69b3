#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "monitor/record.h"
#include "net/connection.h"

namespace cellar::net {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// A client's mistake that only HTTP has a name for, such as 406.
class HttpError : public Error {
 public:
  template <typename... Args>
  HttpError(int status, fmt::format_string<Args...> message, Args&&... args)
      : Error(Code::kInvalidArgument, message, std::forward<Args>(args)...), status_(status) {}

  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

// A request whose head has arrived.
class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  // The first header with this name, which must be in lower case.
  [[nodiscard]] std::optional<std::string_view> Header(std::string_view name) const;

  // Passes the body to `take` as it arrives. One over the request limit, or badly chunked, ends the connection
  // with an answer of its own: let whatever this throws go by. Call it before writing any of the response's body.
  virtual Task<> ReadBody(absl::FunctionRef<void(std::string_view)> take) = 0;

  // Counts and logs it, with advice if the request looks meant for another port.
  virtual void NoteFailure(const Error& error) = 0;

  std::string method;
  std::string target;
  HttpHeaders headers;
  // From the arrival of the head until the response is ready to send.
  std::optional<monitor::Record> record;
};

class HttpResponse {
 public:
  explicit HttpResponse(Spool& spool) : body(spool) {}
  virtual ~HttpResponse() = default;

  // Replaces the whole response with one line of text. Once a part has gone it is too late for that: the connection
  // then closes without the last chunk, so that the client cannot take what it got for all there is.
  virtual void SetText(int code, std::string_view line) = 0;

  // Sends the body so far as a chunk and clears it, after which the status and headers are settled. HTTP/1.0 has no
  // chunks, so there the body just keeps growing. False if the client wants no more, as with HEAD.
  virtual Task<bool> SendPart() = 0;

  Spool& body;
  int status = 200;
  // Those about the body's length and coding, and Connection, are added. Values must hold no line break.
  HttpHeaders headers;
  // Whether to gzip the body for a client that accepts it.
  bool compressible = false;
  // Called once the whole response is written, unless the peer is then known to have gone. SetText() drops it.
  std::function<void()> on_delivered;
};

using HttpHandler = std::function<Task<>(HttpRequest&, HttpResponse&)>;

// Such as `http://HOST:PORT`, as the client knows this server.
std::string OwnUrl(const HttpRequest& request, const Connection& connection);

// How SetText() writes its line: as it is, or as {"error":LINE}.
enum class ErrorFormat : uint8_t { kText, kJson };

// For a port whose own frames start with their length, where a capital letter would mean over a gigabyte.
inline bool LooksLikeHttp(std::string_view first_bytes) {
  return first_bytes.front() >= 'A' && first_bytes.front() <= 'Z';
}

// Serves HTTP/1.x requests, in order, until the connection ends. It refuses those that may come from a web page.
Task<> ServeHttp(Connection& connection, HttpHandler handler, ErrorFormat errors = ErrorFormat::kText);

}  // namespace cellar::net
