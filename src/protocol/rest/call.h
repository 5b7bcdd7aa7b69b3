#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "net/http_target.h"
#include "protocol/rest/bodies.h"
#include "protocol/rest/cell_encoder.h"
#include "protocol/rest/replies.h"
#include "protocol/rest/row_path.h"
#include "service/access/user_services.h"

namespace cellar::rest {

// What a handler works with. Unless it sets another status or throws, the answer is 200.
struct Call {
  // The first segment of the path.
  [[nodiscard]] TableName table() const;
  // By the parameter `e` or the header Encoding.
  [[nodiscard]] KeyEncoding key_encoding() const;

  // These read a parameter, of which an empty one counts as absent.
  [[nodiscard]] int64_t Number(std::string_view name, int64_t otherwise) const;
  [[nodiscard]] bool Flag(std::string_view name, bool otherwise) const;
  // From `filter_b64` or `filter`. Null if there is neither.
  [[nodiscard]] std::shared_ptr<const Filter> FilterParameter() const;

  // Runs `decode`, on the pool if the body is large.
  [[nodiscard]] Task<> Decode(absl::FunctionRef<void()> decode) const;

  [[nodiscard]] Reply reply() const { return {reply_format, response.body}; }
  [[nodiscard]] std::unique_ptr<CellEncoder> BeginCells(CellEncoder::Source source) const;
  // Of the resource at these segments, which are not yet encoded.
  [[nodiscard]] std::string UrlOf(std::initializer_list<std::string_view> segments) const;
  void SetCreated(std::initializer_list<std::string_view> segments) const;

  UserServices& services;
  net::Connection& connection;
  const net::HttpRequest& request;
  net::HttpResponse& response;
  const net::HttpTarget& target;
  std::span<const std::string_view> path;  // Its segments, not yet decoded.
  Lease& memory;                           // Its share of the memory for requests.
  Body body{};
  std::optional<std::string> token{};
  Format reply_format = Format::kText;
  // False while the request holds shared memory, which a slow reader would keep from the others.
  bool may_stream = true;
};

}  // namespace cellar::rest
