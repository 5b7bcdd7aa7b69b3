#pragma once

#include "net/http.h"

namespace cellar::net {

// Whether a request may come from a web page, which must not reach a server on its visitor's machine. A page's
// writes carry an Origin header. To read, it has to point its own domain at loopback, and that shows in Host.
bool MayComeFromWebPage(const HttpRequest& request, const Connection& connection);

}  // namespace cellar::net
