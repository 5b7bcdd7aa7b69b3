#pragma once

#include "net/http.h"

namespace cellar::net {

// Gathers a request's body in `body`, with gzip undone, and shows each piece to `inspect`, perhaps on another thread.
// The request limit applies both before and after decompression. The caller must hold no lease on requests.
Task<> SpoolBody(HttpRequest& request, const Resources& resources, Spool& body,
                 absl::FunctionRef<void(std::string_view)> inspect);
// Leaves any Content-Encoding as it is.
Task<> SpoolBodyAsSent(HttpRequest& request, Spool& body);

// How many of the text's bytes are among `marks`.
size_t CountMarks(std::string_view text, std::string_view marks);
// Throws 413.
void CheckItemCount(size_t items, size_t items_max);

// Runs `decode`, on the pool if the body is large.
Task<> DecodeBody(const Resources& resources, size_t body_bytes, absl::FunctionRef<void()> decode);

}  // namespace cellar::net
