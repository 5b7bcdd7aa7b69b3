#pragma once

#include "net/connection.h"

namespace cellar {
struct Services;
}

namespace cellar::thrift {

// Serves both of HBase's Thrift services on one connection, in whichever transport and protocol it speaks.
Task<> Serve(net::Connection& connection, Services& services);

}  // namespace cellar::thrift
