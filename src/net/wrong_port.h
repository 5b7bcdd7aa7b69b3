#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/http.h"

// Recognises a client that has come to the wrong port. Ports go by the names of their options.
namespace cellar::net {

// What is wrong, and where to go instead, if a connection's first bytes cannot be served on this port.
std::optional<std::string> WrongProtocol(std::string_view port, std::string_view first_bytes);

// For a request that has failed: where to go if it looks meant for another HTTP port, and otherwise nothing.
std::string WrongPortAdvice(std::string_view port, const HttpRequest& request);

}  // namespace cellar::net
