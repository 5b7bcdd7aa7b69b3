#include <fmt/core.h>
#include <google/protobuf/unknown_field_set.h>

#include <stdexcept>

#include "loadgen/riak/api.h"
#include "loadgen/thrift2/big_endian.h"
#include "loadgen/thrift2/reply.h"

namespace cellar::bench::riak {
namespace {

// A message by its fields' numbers, which spares the load generator the server's definitions.
using Message = google::protobuf::UnknownFieldSet;

constexpr size_t kLengthBytes = 4;
constexpr char kFetchCode = 80;
constexpr char kUpdateCode = 82;

std::string Bytes(int number, std::string_view bytes) {
  Message message;
  message.AddLengthDelimited(number, std::string(bytes));
  std::string encoded;
  message.SerializeToString(&encoded);
  return encoded;
}

std::string Varint(int number, uint64_t value) {
  Message message;
  message.AddVarint(number, value);
  std::string encoded;
  message.SerializeToString(&encoded);
  return encoded;
}

std::string Request(char code, const Key& key, std::string_view rest = {}) {
  std::string frame = std::string(kLengthBytes, '\0') + code;
  frame.append(Bytes(1, key.bucket)).append(Bytes(2, key.name)).append(Bytes(3, key.type)).append(rest);
  thrift2::StoreBigEndian(frame.size() - kLengthBytes, std::span(frame).first(kLengthBytes));
  return frame;
}

// DtOp's fields, and MapFieldType, number the types alike as far as both have them.
constexpr int kCounter = 1;
constexpr int kSet = 2;
constexpr int kMap = 3;
constexpr int kRegisterType = 3;

std::string Update(const Key& key, int type, std::string_view op) {
  return Request(kUpdateCode, key, Bytes(5, Bytes(type, op)));
}

// The amount is zigzag-encoded.
std::string CounterOp(uint64_t amount) { return Varint(1, amount * 2); }

// A MapUpdate has its field first, and then an operation for each type.
std::string MapUpdate(std::string_view name, int type, std::string_view op) {
  return Bytes(2, Bytes(1, Bytes(1, name) + Varint(2, static_cast<uint64_t>(type))) + Bytes(1 + type, op));
}

// A reply's code is one more than its request's.
std::string_view PayloadOf(std::string_view frame, char request_code) {
  frame.remove_prefix(kLengthBytes);
  if (frame.starts_with(static_cast<char>(request_code + 1))) return frame.substr(1);
  throw std::runtime_error(fmt::format("the server answered {:?}", frame.substr(0, 200)));
}

template <typename Visit>
void ForEachField(std::string_view bytes, Visit visit) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw std::runtime_error("a reply is not valid protobuf");
  }
  for (int index = 0; index < message.field_count(); ++index) visit(message.field(index));
}

// Reads a DtValue, or a MapEntry, whose fields have the same order one place further on.
void Read(std::string_view bytes, bool is_entry, Value& value) {
  ForEachField(bytes, [&](const google::protobuf::UnknownField& field) {
    const int type = field.number() - (is_entry ? 1 : 0);
    if (type == kCounter) value.counter = field.varint() / 2;
    if (type == kSet) ++value.members;
    if (type == kMap && !is_entry) Read(field.length_delimited(), true, value);
    if (type == kRegisterType && is_entry) value.has_register_value = field.length_delimited() == kRegisterValue;
  });
}

class Protobuf final : public Api {
 public:
  // Riak's frames have their length where Thrift's do.
  Framing framing() const override { return thrift2::FrameSize; }

  std::string Fetch(const Key& key) const override { return Request(kFetchCode, key); }

  std::string Increment(const Key& key, uint64_t amount) const override {
    return Update(key, kCounter, CounterOp(amount));
  }

  std::string UpdateSet(const Key& key, Change change, std::span<const std::string> members) const override {
    std::string op;
    for (const std::string& member : members) op += Bytes(change == Change::kAdd ? 1 : 2, member);
    return Update(key, kSet, op);
  }

  std::string UpdateMap(const Key& key, std::string_view member) const override {
    return Update(key, kMap,
                  MapUpdate(kCounterField, kCounter, CounterOp(1)) +
                      MapUpdate(kRegisterField, kRegisterType, kRegisterValue) +
                      MapUpdate(kSetField, kSet, Bytes(1, member)));
  }

  void CheckUpdated(std::string_view reply) const override { PayloadOf(reply, kUpdateCode); }

  Value ValueIn(std::string_view reply) const override {
    constexpr int kValueField = 3;
    Value value;
    ForEachField(PayloadOf(reply, kFetchCode), [&value](const google::protobuf::UnknownField& field) {
      if (field.number() == kValueField) Read(field.length_delimited(), false, value);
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
