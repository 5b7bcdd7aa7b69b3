#pragma once

#include <absl/functional/function_ref.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "net/connection.h"

namespace cellar::net {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// A request whose head has arrived.
class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  // The first header with this name, which must be in lower case.
  [[nodiscard]] std::optional<std::string_view> Header(std::string_view name) const;

  // Passes the body to `take` as it arrives. One over the request limit, or badly chunked, ends the connection
  // with an answer of its own: let whatever this throws go by. Call it before writing any of the response's body.
  virtual Task<> ReadBody(absl::FunctionRef<void(std::string_view)> take) = 0;

  std::string method;
  std::string target;
  HttpHeaders headers;
};

struct HttpResponse {
  // Replaces the body with one line of text.
  void SetText(int code, std::string_view line);

  Spool& body;
  int status = 200;
  // Content-Length and Connection are added. Values must hold no line break.
  HttpHeaders headers{};
};

using HttpHandler = std::function<Task<>(HttpRequest&, HttpResponse&)>;

// Serves HTTP/1.x requests, in order, until the connection ends. A request with an Origin header is refused: it comes
// from a web page, which must not reach a server on its visitor's machine.
Task<> ServeHttp(Connection& connection, HttpHandler handler);

}  // namespace cellar::net
