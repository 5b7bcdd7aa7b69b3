#pragma once

#include <functional>
#include <string>

#include "pool.h"

namespace cellar::internal {

// The retry rules. Callable from any thread. Attempts throw Failure, and these throw the public errors.
class Session {
 public:
  explicit Session(ClientOptions options);

  [[nodiscard]] const ClientOptions& options() const { return options_; }
  Pool& pool() { return pool_; }

  // For work that changes nothing.
  void Retry(const std::function<void()>& attempt) const;

  template <typename Result, typename... Arguments>
  Result Read(const std::string& method, const Arguments&... arguments) {
    Result result{};
    Retry([&] { result = pool_.Acquire()->Call<Result>(method, arguments...); });
    return result;
  }

  // `send` makes one call, which carries the token unless that is empty. A schema change names no table, and so gets
  // no token. An idempotent write needs none to be repeated.
  using Send = std::function<void(Connection& connection, const std::string& token)>;
  void Write(const std::string* table, const Send& send, bool is_idempotent = false);

 private:
  ClientOptions options_;
  Pool pool_{options_};
};

}  // namespace cellar::internal
