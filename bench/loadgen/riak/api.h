#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "loadgen/workload.h"

namespace cellar::bench::riak {

struct Key {
  std::string type;
  std::string bucket;
  std::string name;
};

// What each update of a map increments, assigns and adds to.
inline constexpr std::string_view kCounterField = "visits";
inline constexpr std::string_view kRegisterField = "name";
inline constexpr std::string_view kSetField = "tags";
inline constexpr std::string_view kMapField = "inner";
inline constexpr std::string_view kRegisterValue = "cellar";

// As much of a value, or of the fields of a map, as the workloads check. A missing key is all zero.
struct Value {
  uint64_t counter = 0;
  uint64_t members = 0;
  bool has_register_value = false;
};

// One of Riak's protocols. Whatever reads a reply throws if it is an error.
class Api {
 public:
  virtual ~Api() = default;

  virtual Framing framing() const = 0;

  virtual std::string Fetch(const Key& key) const = 0;
  virtual std::string Increment(const Key& key, uint64_t amount) const = 0;
  enum class Change : uint8_t { kAdd, kRemove };
  virtual std::string UpdateSet(const Key& key, Change change, std::span<const std::string> members) const = 0;
  // At a depth above one, the fields are in a map within a map, and so on.
  virtual std::string UpdateMap(const Key& key, std::string_view member, size_t depth) const = 0;

  virtual void CheckUpdated(std::string_view reply) const = 0;
  virtual Value ValueIn(std::string_view reply) const = 0;
};

const Api& HttpApi();
const Api& ProtobufApi();

}  // namespace cellar::bench::riak
