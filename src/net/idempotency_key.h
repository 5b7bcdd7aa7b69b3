#pragma once

#include <optional>
#include <string>

#include "net/http.h"

namespace cellar::net {

// The text of the request's retry token, without the quotes that the header may have. Throws kInvalidArgument.
std::optional<std::string> IdempotencyKey(const HttpRequest& request);

}  // namespace cellar::net
