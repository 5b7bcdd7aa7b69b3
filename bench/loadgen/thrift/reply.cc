#include "loadgen/thrift/reply.h"

#include <fmt/core.h>
#include <thrift/protocol/TEnum.h>

#include <array>
#include <stdexcept>

#include "loadgen/rest/http.h"
#include "loadgen/thrift/big_endian.h"

namespace cellar::bench::thrift {
namespace {

namespace wire = apache::thrift::protocol;

constexpr uint64_t kStrictVersion = 0x8001;
constexpr uint8_t kCompactId = 0x82;
constexpr uint8_t kCompactTrue = 1;
constexpr size_t kCompactLongList = 15;
constexpr std::array<uint8_t, 16> kCompactTypes = {wire::T_STOP,   wire::T_BOOL, wire::T_BOOL, wire::T_BYTE,
                                                   wire::T_I16,    wire::T_I32,  wire::T_I64,  wire::T_DOUBLE,
                                                   wire::T_STRING, wire::T_LIST, wire::T_SET,  wire::T_MAP,
                                                   wire::T_STRUCT, wire::T_VOID, wire::T_VOID, wire::T_VOID};

constexpr int32_t kResultField = 0;
constexpr int32_t kExceptionMessageField = 1;
constexpr int32_t kRowKeyField = 1;
constexpr int32_t kRowCellsField = 2;
constexpr int32_t kCellValueField = 3;
constexpr int32_t kThrift1CellValueField = 1;

std::string_view MessageIn(std::string_view received, Transport transport) {
  if (transport != Transport::kHttp) return received.substr(transport == Transport::kFramed ? sizeof(uint32_t) : 0);
  rest::CheckStatus(received, rest::kOk);
  return rest::BodyOf(received);
}

}  // namespace

std::optional<size_t> FrameSize(std::string_view received) {
  if (received.size() < sizeof(uint32_t)) return std::nullopt;
  return sizeof(uint32_t) + LoadBigEndian(received.substr(0, sizeof(uint32_t)));
}

inline size_t Reply::ReadSize() { return is_compact_ ? bytes_.Varint() : LoadBigEndian(bytes_.Take(sizeof(uint32_t))); }

inline std::string_view Reply::ReadBinary() { return bytes_.Take(ReadSize()); }

inline Reply::Field Reply::ReadField(int32_t last_id) {
  const uint8_t byte = bytes_.Byte();
  if (byte == wire::T_STOP) return {};
  if (!is_compact_) return {byte, static_cast<int32_t>(LoadBigEndian(bytes_.Take(sizeof(int16_t))))};
  compact_bool_ = byte % 16 == kCompactTrue;
  return {kCompactTypes[byte % 16], byte < 16 ? ReadI32() : last_id + byte / 16};
}

inline void Reply::Skip(uint8_t type) {
  if (type == wire::T_STRING) {
    ReadBinary();
  } else if (type == wire::T_I64 && is_compact_) {
    bytes_.Varint();
  } else if (type == wire::T_I64) {
    bytes_.Take(sizeof(int64_t));
  } else if (type == wire::T_BYTE) {
    bytes_.Byte();
  } else {
    SkipRare(type);
  }
}

template <typename Read>
void Reply::ReadStruct(Read read) {
  for (Field field = ReadField(0); field.type != wire::T_STOP; field = ReadField(field.id)) {
    if (!read(field.id)) Skip(field.type);
  }
}

// Knows only the types that results and exceptions hold.
void Reply::SkipRare(uint8_t type) {
  if (type == wire::T_BOOL) {
    ReadBool();
  } else if (type == wire::T_I32) {
    ReadI32();
  } else if (type == wire::T_STRUCT) {
    ReadStruct([](int32_t) { return false; });
  } else if (type == wire::T_LIST || type == wire::T_MAP) {
    const Container container = type == wire::T_LIST ? ReadListHead() : ReadMapHead();
    for (size_t index = 0; index < container.size; ++index) {
      Skip(container.type);
      if (type == wire::T_MAP) Skip(container.value_type);
    }
  } else {
    throw std::runtime_error(fmt::format("a reply has a field of unexpected type {}", type));
  }
}

// binary  := version:i16  message_type:i16  method:binary  sequence:i32
// compact := id:i8  message_type:3 bits  version:5 bits  sequence:varint  method:binary
Reply::Head Reply::ReadHead() {
  if (is_compact_) {
    if (bytes_.Byte() != kCompactId) throw std::runtime_error("a reply is not compact Thrift");
    const bool is_reply = bytes_.Byte() >> 5 == wire::T_REPLY;
    ReadI32();
    return {ReadBinary(), is_reply};
  }
  if (LoadBigEndian(bytes_.Take(2)) != kStrictVersion) throw std::runtime_error("a reply is not binary Thrift");
  const bool is_reply = LoadBigEndian(bytes_.Take(2)) == wire::T_REPLY;
  const std::string_view method = ReadBinary();
  ReadI32();
  return {method, is_reply};
}

Reply::Reply(const Options& options, std::string_view received)
    : Reply(options.compact, MessageIn(received, options.transport)) {
  const Head head = ReadHead();
  if (!head.is_reply || ReadField(0).id != kResultField) ThrowException(head.method);
}

template <bool kIsCompact>
std::optional<size_t> Reply::MessageSize(std::string_view received) {
  try {
    Reply reply(kIsCompact, received);
    reply.ReadHead();
    reply.Skip(wire::T_STRUCT);
    return received.size() - reply.bytes_.rest().size();
  } catch (const EndsTooEarly&) {
    return std::nullopt;
  }
}

Framing FramingOf(const Options& options) {
  if (options.transport == Transport::kFramed) return FrameSize;
  if (options.transport == Transport::kHttp) return rest::ResponseSize;
  return options.compact ? Reply::MessageSize<true> : Reply::MessageSize<false>;
}

bool Reply::ReadBool() { return is_compact_ ? compact_bool_ : bytes_.Byte() != 0; }

int32_t Reply::ReadI32() {
  const auto bits = static_cast<uint32_t>(ReadSize());
  return static_cast<int32_t>(is_compact_ ? (bits >> 1) ^ -(bits & 1) : bits);
}

Reply::Container Reply::ReadListHead() {
  const uint8_t byte = bytes_.Byte();
  if (!is_compact_) return {ReadSize(), byte};
  const size_t short_size = byte / 16;
  return {short_size == kCompactLongList ? ReadSize() : short_size, kCompactTypes[byte % 16]};
}

Reply::Container Reply::ReadMapHead() {
  if (!is_compact_) {
    const uint8_t key_type = bytes_.Byte();
    const uint8_t value_type = bytes_.Byte();
    return {ReadSize(), key_type, value_type};
  }
  const size_t size = ReadSize();
  const uint8_t types = size == 0 ? 0 : bytes_.Byte();
  return {size, kCompactTypes[types / 16], kCompactTypes[types % 16]};
}

inline void Reply::ReadCell(int32_t value_id, table::RowSummary& row) {
  ReadStruct([&](int32_t id) {
    if (id == value_id) row.AddCell(ReadBinary());
    return id == value_id;
  });
}

table::RowSummary Reply::ReadRow() {
  table::RowSummary row;
  ReadStruct([&](int32_t id) {
    if (id == kRowKeyField) row.key = ReadBinary();
    if (id != kRowCellsField) return id == kRowKeyField;
    for (size_t left = ReadListSize(); left > 0; --left) ReadCell(kCellValueField, row);
    return true;
  });
  return row;
}

table::RowSummary Reply::ReadThrift1Row() {
  table::RowSummary row;
  ReadStruct([&](int32_t id) {
    if (id == kRowKeyField) row.key = ReadBinary();
    if (id != kRowCellsField) return id == kRowKeyField;
    for (size_t left = ReadMapHead().size; left > 0; --left) {
      ReadBinary();
      ReadCell(kThrift1CellValueField, row);
    }
    return true;
  });
  return row;
}

void Reply::ThrowException(std::string_view method) {
  std::string_view message = "no message";
  ReadStruct([&](int32_t id) {
    if (id == kExceptionMessageField) message = ReadBinary();
    return id == kExceptionMessageField;
  });
  // HBase appends a Java stack trace.
  throw std::runtime_error(fmt::format("{} failed: {}", method, message.substr(0, message.find('\n'))));
}

}  // namespace cellar::bench::thrift
