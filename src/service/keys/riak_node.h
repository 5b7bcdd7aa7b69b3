#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

// How the server presents itself to Riak's clients.
namespace cellar {

// Clients parse the version to learn what they may send, so it is the API's, and Cellar's is in the node's name.
constexpr std::string_view kRiakApiVersion = "3.2.0";

inline std::string RiakNodeName(std::string_view version, std::string_view host) {
  return fmt::format("cellar-{}@{}", version, host);
}

}  // namespace cellar
