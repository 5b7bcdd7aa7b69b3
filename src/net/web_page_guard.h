#pragma once

#include "net/http.h"

namespace cellar::net {

// Whether a request may come from a web page, which must neither reach a server on its visitor's machine nor use a
// login that the browser remembers. A page's writes carry Origin, and its images, scripts and frames Sec-Fetch-Site.
// To read freely, it has to point its own domain at loopback, and that shows in Host.
bool MayComeFromWebPage(const HttpRequest& request, const Connection& connection);

// For a body that a client stored. Opened in a browser it can run no script, and no other site's page can embed it.
void MarkAsStored(HttpResponse& response);

}  // namespace cellar::net
