#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "crdt/kind.h"

// Declared only, as its header is slow to compile.
namespace boost::json {
class object;  // NOLINT(readability-identifier-naming)
}

namespace cellar {

// Properties as Riak's HTTP API writes them inside "props". docs/riak.md lists them.
using JsonProps = boost::json::object;

// The properties that requests depend on.
struct BucketProps {
  // From all of a bucket's properties.
  static BucketProps Of(const JsonProps& all);

  uint32_t n_val = 0;
  bool allow_mult = false;
  // Whether a write leaves the values that it has not seen: allow_mult, unless last_write_wins or write_once.
  bool keeps_siblings = false;
  std::optional<crdt::Kind> datatype{};
  int hll_precision = 0;
};

// Quorums have no effect, but one that Riak could not meet is still refused. These throw kInvalidArgument.
void ValidateQuorum(std::string_view name, uint64_t count, const BucketProps& props);
// A count, or one, quorum, all or default.
void ValidateQuorum(std::string_view name, std::string_view text, const BucketProps& props);

// All the properties of a bucket type for which these were chosen.
JsonProps PropsOfType(std::string_view type, const JsonProps& chosen);
void Overlay(JsonProps& props, const JsonProps& changes);

// What to store of the changes to a type or bucket whose properties are `all`. Throws kInvalidArgument for a bad name
// or value, and kUnsupported for a feature that Cellar lacks.
JsonProps CheckedChanges(const JsonProps& all, const JsonProps& changes);
// The same for a new type, which alone may choose a datatype.
JsonProps CheckedChoices(std::string_view type, const JsonProps& chosen);

// The object inside {"props":{...}}. Throws kInvalidArgument or kTooLarge.
JsonProps ParseProps(std::string_view body);

}  // namespace cellar
