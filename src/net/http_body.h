#pragma once

#include "net/http.h"

namespace cellar::net {

// Gathers a request's body in `body`, with gzip undone, and shows each piece to `inspect`, perhaps on another thread.
// The request limit applies both before and after decompression. The caller must hold no lease on requests.
Task<> SpoolBody(HttpRequest& request, const Resources& resources, Spool& body,
                 absl::FunctionRef<void(std::string_view)> inspect);

}  // namespace cellar::net
