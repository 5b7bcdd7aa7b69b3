#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

#include "base/bytes.h"
#include "base/scalars.h"
#include "protocol/admin/handlers.h"

// What the console's routes have in common. They give as base64 all that may be any bytes.
namespace cellar::admin {

namespace json = boost::json;

// The start of a value or a name that may be long, and the size of the whole.
inline json::object Excerpt(std::string_view bytes) {
  return {{"bytes", Base64(bytes.substr(0, kKiB))}, {"size", bytes.size()}};
}

// Empty if it is absent.
inline std::string ParameterOf(const Call& call, std::string_view name) {
  return call.target.Parameter(name).value_or("");
}

// By the parameters `prefix` and `start`.
inline KeyRange RangeOf(const Call& call) {
  KeyRange range = KeyRange::OfPrefix(ParameterOf(call, "prefix"));
  range.low = std::max(range.low, ParameterOf(call, "start"));
  return range;
}

}  // namespace cellar::admin
