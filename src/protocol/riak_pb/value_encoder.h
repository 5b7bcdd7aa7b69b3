#pragma once

#include <functional>
#include <vector>

#include "protocol/riak_pb/reply.h"
#include "service/keys/data_types.h"

namespace cellar::riak_pb {

// Which field of a message takes each kind of value.
struct ValueFields {
  int counter = 0;
  int set = 0;
  int map = 0;
  int hll = 0;
  int gset = 0;

  template <typename Message>
  static constexpr ValueFields Of() {
    return {Message::kCounterValueFieldNumber, Message::kSetValueFieldNumber, Message::kMapValueFieldNumber,
            Message::kHllValueFieldNumber, Message::kGsetValueFieldNumber};
  }
};

// Adds a value to the reply as it is read. Registers and flags must be inside a map.
class ValueEncoder final : public ValueStream {
 public:
  // `on_pause` is called between the pieces of a large value, and may throw to end the read.
  ValueEncoder(Reply& reply, crdt::Kind kind, ValueFields fields, std::function<void()> on_pause)
      : reply_(reply), kind_(kind), fields_(fields), on_pause_(std::move(on_pause)) {}

  // Throws kRefused beyond 64 bits.
  void Counter(crdt::Total total) override;
  void Register(std::string_view value) override;
  void Flag(bool enabled) override;
  void Estimate(uint64_t members) override;
  void Member(std::string_view member) override;
  void BeginField(std::string_view name, crdt::Kind kind) override;
  void EndField(crdt::Kind kind) override;
  Task<bool> Drain() override;

 private:
  Reply& reply_;
  crdt::Kind kind_;
  ValueFields fields_;
  std::function<void()> on_pause_;
  // The map entries that have been begun.
  std::vector<Reply::Nested> open_;
};

}  // namespace cellar::riak_pb
