#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace cellar::net {

// Whether a header such as Content-Type names `token`, in any case and with any parameters.
bool Names(std::string_view header, std::string_view token);

// The index of the offered media type that an Accept header likes best. Among equals a type that it names beats one
// that a wildcard covers, then its own order decides, and then the order of the offers. Empty offers are passed over.
std::optional<size_t> ChooseMediaType(std::string_view accept, std::span<const std::string_view> offers);

bool AcceptsGzip(std::string_view accept_encoding);

}  // namespace cellar::net
