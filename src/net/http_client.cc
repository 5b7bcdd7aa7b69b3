#include "net/http_client.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>

#include "base/error.h"

namespace cellar::net {

HttpReply Ask(const Address& server, std::string_view method, std::string_view target, std::string_view body) {
  namespace http = boost::beast::http;
  boost::asio::ip::tcp::iostream stream;
  stream.expires_after(std::chrono::seconds(30));
  stream.connect(server.host, std::to_string(server.port));
  if (!stream) throw Error(Code::kUnavailable, "cannot connect to {}: {}", server.text(), stream.error().message());
  stream << fmt::format("{} {} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{}", method,
                        target, body.size(), body)
         << std::flush;

  // With HTTP/1.0 the reply ends when the connection does.
  const std::string reply{std::istreambuf_iterator<char>(stream), {}};
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  boost::beast::error_code failure;
  parser.put(boost::asio::buffer(reply), failure);
  if (failure || !parser.is_done()) throw Error(Code::kOutcomeUnknown, "no HTTP reply came from {}", server.text());
  return {static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
}

}  // namespace cellar::net
