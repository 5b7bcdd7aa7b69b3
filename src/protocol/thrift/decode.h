#pragma once

#include <absl/functional/function_ref.h>
#include <thrift/protocol/TProtocol.h>

#include <string_view>

#include "protocol/thrift/framer.h"

namespace cellar::thrift {

using apache::thrift::protocol::TProtocol;

// Lends `read` a protocol over the arguments of a complete call. Throws kInvalidArgument if they do not fit.
void DecodeArguments(const Envelope& envelope, std::string_view message, absl::FunctionRef<void(TProtocol&)> read);

}  // namespace cellar::thrift
