#pragma once

#include "net/connection.h"
#include "net/login_watch.h"
#include "service/access/caller.h"

namespace cellar {
struct Services;
}

namespace cellar::thrift {

// A page cannot make a Thrift call without an Origin, which is refused.
constexpr Caller::Trust kTrust = Caller::Trust::kAlsoAddress;

// Serves both of HBase's Thrift services on one connection, in whichever transport and protocol it speaks.
Task<> Serve(net::Connection& connection, Services& services, net::LoginWatch& login);

}  // namespace cellar::thrift
