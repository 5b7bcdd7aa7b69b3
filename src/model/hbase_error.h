#pragma once

#include <string>

#include "base/error.h"

namespace cellar {

// The error's message, led by the Java exception that HBase would name, or by one from docs/retries.md. Clients search
// messages for those names.
std::string HBaseMessage(const Error& error);

}  // namespace cellar
