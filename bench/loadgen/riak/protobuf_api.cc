#include "loadgen/protobuf.h"
#include "loadgen/riak/api.h"
#include "loadgen/riak/frames.h"
#include "loadgen/thrift/reply.h"

namespace cellar::bench::riak {
namespace {

using protobuf::Bytes;
using protobuf::Field;
using protobuf::ForEachField;
using protobuf::Varint;

// A reply's code is one more than its request's.
constexpr char kFetchCode = 80;
constexpr char kUpdateCode = 82;

std::string Request(char code, const Key& key, std::string_view rest = {}) {
  return Frame(code, (Bytes(1, key.bucket) + Bytes(2, key.name) + Bytes(3, key.type)).append(rest));
}

// DtOp's fields, and MapFieldType, number the types alike as far as both have them.
constexpr int kCounter = 1;
constexpr int kSet = 2;
constexpr int kMap = 3;
constexpr int kRegisterType = 3;
constexpr int kMapType = 5;

std::string Update(const Key& key, int type, std::string_view op) {
  return Request(kUpdateCode, key, Bytes(5, Bytes(type, op)));
}

// The amount is zigzag-encoded.
std::string CounterOp(uint64_t amount) { return Varint(1, amount * 2); }

// A MapUpdate has its field first, and then an operation for each type.
std::string MapUpdate(std::string_view name, int type, std::string_view op) {
  return Bytes(2, Bytes(1, Bytes(1, name) + Varint(2, static_cast<uint64_t>(type))) + Bytes(1 + type, op));
}

// Reads a DtValue, or a MapEntry, whose fields have the same order one place further on.
void Read(std::string_view bytes, bool is_entry, Value& value) {
  ForEachField(bytes, [&](const Field& field) {
    const int type = field.number - (is_entry ? 1 : 0);
    if (type == kCounter) value.counter = field.varint / 2;
    if (type == kSet) ++value.members;
    if (type == (is_entry ? kMapType : kMap)) Read(field.bytes, true, value);
    if (type == kRegisterType && is_entry) value.has_register_value = field.bytes == kRegisterValue;
  });
}

class Protobuf final : public Api {
 public:
  // Riak's frames have their length where Thrift's do.
  Framing framing() const override { return thrift::FrameSize; }

  std::string Fetch(const Key& key) const override { return Request(kFetchCode, key); }

  std::string Increment(const Key& key, uint64_t amount) const override {
    return Update(key, kCounter, CounterOp(amount));
  }

  std::string UpdateSet(const Key& key, Change change, std::span<const std::string> members) const override {
    std::string op;
    for (const std::string& member : members) op += Bytes(change == Change::kAdd ? 1 : 2, member);
    return Update(key, kSet, op);
  }

  std::string UpdateMap(const Key& key, std::string_view member, size_t depth) const override {
    std::string op = MapUpdate(kCounterField, kCounter, CounterOp(1)) +
                     MapUpdate(kRegisterField, kRegisterType, kRegisterValue) +
                     MapUpdate(kSetField, kSet, Bytes(1, member));
    for (; depth > 1; --depth) op = MapUpdate(kMapField, kMapType, op);
    return Update(key, kMap, op);
  }

  void CheckUpdated(std::string_view reply) const override { MessageIn(reply, kUpdateCode + 1); }

  Value ValueIn(std::string_view reply) const override {
    constexpr int kValueField = 3;
    Value value;
    ForEachField(MessageIn(reply, kFetchCode + 1), [&value](const Field& field) {
      if (field.number == kValueField) Read(field.bytes, false, value);
    });
    return value;
  }
};

}  // namespace

const Api& ProtobufApi() {
  static const Protobuf kApi;
  return kApi;
}

}  // namespace cellar::bench::riak
