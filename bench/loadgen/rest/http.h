// As much of HTTP/1.1 as the workloads need.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace cellar::bench::rest {

inline constexpr int kOk = 200;
inline constexpr int kCreated = 201;
inline constexpr int kNoContent = 204;
inline constexpr int kNotFound = 404;

// Encodes a request that accepts JSON and keeps the connection. A body needs a `content_type`, and comes last.
std::string Request(std::string_view method, std::string_view host, std::string_view path,
                    std::string_view content_type = {}, std::string_view body = {});

// The Framing of responses, whether they have a length or come in chunks.
std::optional<size_t> ResponseSize(std::string_view received);

int StatusOf(std::string_view response);

// Throws with the server's explanation if the status is another.
void CheckStatus(std::string_view response, int expected);

// Returns a view into the response or, if it came in chunks, into `joined`.
std::string_view BodyOf(std::string_view response, std::string& joined);

}  // namespace cellar::bench::rest
