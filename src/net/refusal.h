#pragma once

#include <string>
#include <string_view>

namespace cellar::net {

// All that is sent to an HTTP client whose connection cannot be kept. `reason` is one line.
std::string HttpRefusal(std::string_view reason);
std::string JsonHttpRefusal(std::string_view reason);

}  // namespace cellar::net
