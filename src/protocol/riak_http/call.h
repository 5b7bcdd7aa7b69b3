#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

#include "net/http.h"
#include "net/http_target.h"
#include "service/access/user_services.h"

namespace cellar::riak_http {

constexpr std::string_view kJson = "application/json";

// What a path names, decoded. Whatever it leaves out is empty, except for the default bucket type.
struct Names {
  KeyName key{};
  std::string index{};
  std::string first_term{};
  std::optional<std::string> last_term{};
};

// What a handler works with. Unless it sets another status or throws, the answer is 200.
struct Call {
  // Throws kInvalidArgument unless the parameter is absent, true or false.
  [[nodiscard]] bool Flag(std::string_view name, bool otherwise = false) const;
  // Throws kInvalidArgument for a bad quorum, timeout or other parameter that only tunes Riak's replicas.
  void CheckTuning() const;

  [[nodiscard]] std::string_view body() const { return body_spool.memory(); }
  [[nodiscard]] bool HasBodyOf(std::string_view type) const;
  // Runs `decode`, on the pool if the body is large.
  [[nodiscard]] Task<> Decode(absl::FunctionRef<void()> decode) const;
  // Frees the body and `memory`. Do so before sending a part, or a slow reader would keep them from the others.
  void ReleaseBody() const;

  // From Idempotency-Key. `asked` has whatever else, besides the key and the body, makes this request what it is.
  [[nodiscard]] std::optional<Token> TokenFor(std::string_view asked = {}) const;
  // The key in the path, or without one a new key, which is the same for every attempt of one user's with the token.
  [[nodiscard]] KeyName KeyToWrite(std::optional<Token> token) const;

  // Throws 406 unless the client accepts this type.
  void RequireAccepted(std::string_view type) const;
  void SetContentType(std::string_view type) const { response.headers.emplace_back("Content-Type", type); }
  // Sends the body so far if it has grown large. False if nobody wants more.
  [[nodiscard]] Task<bool> Drain() const;

  // Whether the path is of the form /riak/BUCKET/KEY.
  [[nodiscard]] bool is_old_url() const { return target.path().starts_with("riak"); }
  // Answers 201, with the Location of a key that was generated in the bucket.
  void SetCreated(std::string_view key) const;

  UserServices& services;
  net::Connection& connection;
  const net::HttpRequest& request;
  net::HttpResponse& response;
  const net::HttpTarget& target;
  Spool& body_spool;
  Lease& memory;  // Its share of the memory for requests.
  Names names;
  // If the route finds them.
  BucketProps props{};
};

// A bucket, key or tag as Riak writes it in a URL, with + for a space.
std::string UrlSegment(std::string_view bytes);

}  // namespace cellar::riak_http
