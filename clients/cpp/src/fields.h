// The arguments and results of calls. Generated clients would do this too, at several times the whole library's
// compile time.

#pragma once

#include <thrift/protocol/TProtocol.h>

#include <string>
#include <vector>

namespace cellar::internal {

using apache::thrift::protocol::TProtocol;
using apache::thrift::protocol::TType;

// How a type travels. By default it is a generated struct.
template <typename Value>
struct Field {
  static constexpr TType kType = TType::T_STRUCT;
  static void Write(TProtocol& out, const Value& value) { value.write(&out); }
  static void Read(TProtocol& in, Value& value) { value.read(&in); }
};

template <>
struct Field<bool> {
  static constexpr TType kType = TType::T_BOOL;
  static void Write(TProtocol& out, bool value) { out.writeBool(value); }
  static void Read(TProtocol& in, bool& value) { in.readBool(value); }
};

template <>
struct Field<int32_t> {
  static constexpr TType kType = TType::T_I32;
  static void Write(TProtocol& out, int32_t value) { out.writeI32(value); }
  static void Read(TProtocol& in, int32_t& value) { in.readI32(value); }
};

template <>
struct Field<std::string> {
  static constexpr TType kType = TType::T_STRING;
  static void Write(TProtocol& out, const std::string& value) { out.writeBinary(value); }
  static void Read(TProtocol& in, std::string& value) { in.readBinary(value); }
};

template <typename Item>
struct Field<std::vector<Item>> {
  static constexpr TType kType = TType::T_LIST;

  static void Write(TProtocol& out, const std::vector<Item>& items) {
    out.writeListBegin(Field<Item>::kType, static_cast<uint32_t>(items.size()));
    for (const Item& item : items) Field<Item>::Write(out, item);
    out.writeListEnd();
  }

  static void Read(TProtocol& in, std::vector<Item>& items) {
    TType type{};
    uint32_t count = 0;
    in.readListBegin(type, count);
    while (items.size() < count) Field<Item>::Read(in, items.emplace_back());
    in.readListEnd();
  }
};

// Every call in the IDL numbers its arguments from 1.
template <typename... Arguments>
void WriteArguments(TProtocol& out, const Arguments&... arguments) {
  [[maybe_unused]] int16_t id = 0;
  out.writeStructBegin("");
  ((out.writeFieldBegin("", Field<Arguments>::kType, ++id), Field<Arguments>::Write(out, arguments),
    out.writeFieldEnd()),
   ...);
  out.writeFieldStop();
  out.writeStructEnd();
}

}  // namespace cellar::internal
