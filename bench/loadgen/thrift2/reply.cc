#include "loadgen/thrift2/reply.h"

#include <fmt/core.h>
#include <thrift/protocol/TEnum.h>

#include <stdexcept>

#include "loadgen/thrift2/big_endian.h"

namespace cellar::bench::thrift2 {
namespace {

namespace wire = apache::thrift::protocol;

constexpr uint64_t kStrictVersion = 0x8001;
constexpr uint64_t kResultField = 0;
constexpr uint64_t kExceptionMessageField = 1;
constexpr uint64_t kRowKeyField = 1;
constexpr uint64_t kRowCellsField = 2;
constexpr uint64_t kCellValueField = 3;

}  // namespace

std::optional<size_t> FrameSize(std::string_view received) {
  if (received.size() < sizeof(uint32_t)) return std::nullopt;
  return sizeof(uint32_t) + LoadBigEndian(received.substr(0, sizeof(uint32_t)));
}

inline std::string_view Reply::Take(size_t bytes) {
  if (bytes > rest_.size()) throw std::runtime_error("a reply ends too early");
  const std::string_view taken = rest_.substr(0, bytes);
  rest_.remove_prefix(bytes);
  return taken;
}

inline std::string_view Reply::ReadBinary() { return Take(LoadBigEndian(Take(sizeof(uint32_t)))); }

template <typename ReadField>
void Reply::ReadStruct(ReadField read) {
  while (const uint64_t type = LoadBigEndian(Take(1))) {
    if (!read(LoadBigEndian(Take(sizeof(int16_t))))) Skip(type);
  }
}

// reply := length:i32  version:i16  message_type:i16  method:binary  sequence:i32  result:struct
Reply::Reply(std::string_view frame) : rest_(frame) {
  Take(sizeof(uint32_t));
  if (LoadBigEndian(Take(sizeof(int16_t))) != kStrictVersion) throw std::runtime_error("a reply is not binary Thrift");
  const uint64_t message_type = LoadBigEndian(Take(sizeof(int16_t)));
  const std::string_view method = ReadBinary();
  Take(sizeof(int32_t));
  if (message_type != wire::T_REPLY) ThrowException(method);
  const bool is_void = LoadBigEndian(Take(1)) == wire::T_STOP;
  if (!is_void && LoadBigEndian(Take(sizeof(int16_t))) != kResultField) ThrowException(method);
}

bool Reply::ReadBool() { return LoadBigEndian(Take(1)) != 0; }

size_t Reply::ReadListSize() {
  Take(1);  // The type of the elements.
  return LoadBigEndian(Take(sizeof(uint32_t)));
}

RowSummary Reply::ReadRow() {
  RowSummary row;
  ReadStruct([&](uint64_t id) {
    if (id == kRowKeyField) row.key = ReadBinary();
    if (id == kRowCellsField) ReadCells(row);
    return id == kRowKeyField || id == kRowCellsField;
  });
  return row;
}

void Reply::ReadCells(RowSummary& row) {
  row.cells = ReadListSize();
  for (size_t cell = 0; cell < row.cells; ++cell) {
    ReadStruct([&](uint64_t id) {
      if (id != kCellValueField) return false;
      row.last_value = ReadBinary();
      row.total_value_bytes += row.last_value.size();
      return true;
    });
  }
}

// Knows only the types that results and exceptions hold.
inline void Reply::Skip(uint64_t type) {
  if (type == wire::T_STRING) {
    ReadBinary();
  } else if (type == wire::T_I64) {
    Take(sizeof(int64_t));
  } else if (type == wire::T_I32) {
    Take(sizeof(int32_t));
  } else if (type == wire::T_BOOL || type == wire::T_BYTE) {
    Take(1);
  } else {
    throw std::runtime_error(fmt::format("a reply has a field of unexpected type {}", type));
  }
}

void Reply::ThrowException(std::string_view method) {
  std::string_view message = "no message";
  ReadStruct([&](uint64_t id) {
    if (id == kExceptionMessageField) message = ReadBinary();
    return id == kExceptionMessageField;
  });
  // HBase appends a Java stack trace.
  throw std::runtime_error(fmt::format("{} failed: {}", method, message.substr(0, message.find('\n'))));
}

}  // namespace cellar::bench::thrift2
