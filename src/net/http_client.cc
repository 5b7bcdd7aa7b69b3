#include "net/http_client.h"

#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>

#include "base/bytes.h"
#include "base/concurrency.h"
#include "base/error.h"
#include "net/client_loop.h"

namespace cellar::net {
namespace {

namespace http = boost::beast::http;

Task<HttpReply> ReadReply(Stream& stream) {
  http::response_parser<http::string_body> parser;
  parser.eager(true);
  std::string unparsed;
  std::array<char, 16 * kKiB> piece{};
  while (!parser.is_done()) {
    const size_t bytes = co_await stream.Read(piece);
    unparsed.append(piece.data(), bytes);
    boost::beast::error_code failure;
    unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), failure));
    if (failure && failure != http::error::need_more) throw Error(Code::kUnavailable, "{}", failure.message());
  }
  co_return HttpReply{static_cast<int>(parser.get().result_int()), std::move(parser.get().body())};
}

Task<HttpReply> Exchange(ClientLoop& loop, const Address& server, const Credentials& credentials, std::string request,
                         std::chrono::seconds patience) {
  const std::shared_ptr<Stream> stream = loop.NewStream(credentials);
  loop.At(ClientLoop::Clock::now() + patience, [stream] { stream->Close(); });
  try {
    co_await stream->Connect(server);
  } catch (const Error& error) {
    throw Error(Code::kUnavailable, "cannot connect to {}: {}", server.text(), error.what());
  }
  try {
    co_await stream->Write(request);
    HttpReply reply = co_await ReadReply(*stream);
    co_return reply;
  } catch (const Error& error) {
    throw Error(Code::kOutcomeUnknown, "no HTTP reply came from {}: {}", server.text(), error.what());
  }
}

}  // namespace

HttpReply Ask(const Address& server, const Credentials& credentials, std::string_view method, std::string_view target,
              std::string_view body, std::chrono::seconds patience) {
  std::string request =
      fmt::format("{} {} HTTP/1.0\r\n{}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}", method, target,
                  credentials.HeaderFor(server), body.size(), body);
  ClientLoop loop("cellar-ask");
  return RunBlocking(RunOn(loop, Exchange(loop, server, credentials, std::move(request), patience)));
}

}  // namespace cellar::net
