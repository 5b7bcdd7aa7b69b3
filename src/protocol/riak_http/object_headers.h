#pragma once

#include "protocol/riak_http/call.h"

// An object's metadata and a request's conditions, as HTTP headers.
namespace cellar::riak_http {

// These throw for a malformed header.
Metadata MetadataOf(const net::HttpRequest& request);
Precondition PreconditionOf(const net::HttpRequest& request);
std::optional<std::string> VclockIn(const net::HttpRequest& request, std::string_view header);

// Metadata written over protobuf may be any bytes. Whatever it is, it stays inside its own header.
std::string MediaTypeOf(const Sibling& sibling);
void AddHeaders(const Call& call, const Sibling& sibling, net::HttpHeaders& headers);

std::string HttpDate(uint64_t time_us);
// Seconds since 1970.
std::optional<int64_t> ParseHttpDate(std::string_view text);

}  // namespace cellar::riak_http
