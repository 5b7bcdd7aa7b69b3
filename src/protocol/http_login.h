#pragma once

#include "net/http.h"
#include "service/access/caller.h"

// HTTP's Basic scheme, for every port that speaks HTTP.
namespace cellar {

// Makes the caller whoever the request names, or else the connection's own user. Throws if that is nobody.
Task<> LogIn(const net::HttpRequest& request, net::Connection& connection, Caller& caller);

// Answers 401 or 403 if the error is a denial, and says whether it was.
bool AnswerDenial(const Error& error, net::HttpResponse& response);

}  // namespace cellar
