// As much of HTTP/1.1 as the workloads need.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "loadgen/connection.h"
#include "loadgen/options.h"

namespace cellar::bench::rest {

inline constexpr int kOk = 200;
inline constexpr int kCreated = 201;
inline constexpr int kNoContent = 204;
inline constexpr int kNotFound = 404;

inline constexpr std::string_view kJson = "application/json";
inline constexpr std::string_view kOctets = "application/octet-stream";

// The lines of Host and Accept.
std::string Headers(std::string_view host, std::string_view accept);

// Those and, with a user, that of Authorization.
std::string Headers(const Options& options, std::string_view accept);

// Encodes a request that keeps the connection. A body needs a `content_type`, and comes last.
std::string Request(std::string_view method, std::string_view headers, std::string_view path,
                    std::string_view content_type = {}, std::string_view body = {});

Connection Connect(const Options& options);

// The Framing of responses, whether they have a length or come in chunks.
std::optional<size_t> ResponseSize(std::string_view received);

int StatusOf(std::string_view response);

// Throws if there is none. `lower_case_name` ends with the colon.
std::string_view HeaderOf(std::string_view response, std::string_view lower_case_name);

// Throws with the server's explanation if the status is another.
void CheckStatus(std::string_view response, int expected);

// Returns a view into the response or, if it came in chunks, into a buffer that this thread's next call reuses.
std::string_view BodyOf(std::string_view response);

}  // namespace cellar::bench::rest
