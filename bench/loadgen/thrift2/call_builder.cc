#include "loadgen/thrift2/call_builder.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "loadgen/thrift2/big_endian.h"

namespace cellar::bench::thrift2 {

namespace wire = apache::thrift::protocol;
using apache::thrift::transport::TMemoryBuffer;

struct CallBuilder::Encoder {
  std::shared_ptr<TMemoryBuffer> buffer = std::make_shared<TMemoryBuffer>();
  wire::TBinaryProtocolT<TMemoryBuffer> protocol{buffer};
};

CallBuilder::CallBuilder(const std::string& method) : encoder_(std::make_unique<Encoder>()) {
  encoder_->protocol.writeI32(0);  // Room for the frame's length.
  encoder_->protocol.writeMessageBegin(method, wire::T_CALL, 0);
}

CallBuilder::~CallBuilder() = default;

Slot CallBuilder::Binary(int16_t id, std::string_view value) {
  encoder_->protocol.writeFieldBegin("", wire::T_STRING, id);
  return WriteBytes(value);
}

Slot CallBuilder::MapOfOne(int16_t id, std::string_view key, std::string_view value) {
  encoder_->protocol.writeFieldBegin("", wire::T_MAP, id);
  encoder_->protocol.writeMapBegin(wire::T_STRING, wire::T_STRING, 1);
  WriteBytes(key);
  return WriteBytes(value);
}

Slot CallBuilder::WriteBytes(std::string_view value) {
  encoder_->protocol.writeString(value);
  return {.offset = encoder_->buffer->available_read() - value.size(), .size = value.size()};
}

void CallBuilder::I32(int16_t id, int32_t value) {
  encoder_->protocol.writeFieldBegin("", wire::T_I32, id);
  encoder_->protocol.writeI32(value);
}

void CallBuilder::I64(int16_t id, int64_t value) {
  encoder_->protocol.writeFieldBegin("", wire::T_I64, id);
  encoder_->protocol.writeI64(value);
}

void CallBuilder::Struct(int16_t id, const std::function<void()>& write_fields) {
  encoder_->protocol.writeFieldBegin("", wire::T_STRUCT, id);
  write_fields();
  encoder_->protocol.writeFieldStop();
}

void CallBuilder::StructList(int16_t id, size_t size, const std::function<void(size_t index)>& write_fields) {
  encoder_->protocol.writeFieldBegin("", wire::T_LIST, id);
  encoder_->protocol.writeListBegin(wire::T_STRUCT, static_cast<uint32_t>(size));
  for (size_t index = 0; index < size; ++index) {
    write_fields(index);
    encoder_->protocol.writeFieldStop();
  }
}

std::string CallBuilder::Finish() {
  encoder_->protocol.writeFieldStop();
  std::string call = encoder_->buffer->getBufferAsString();
  StoreBigEndian(call.size() - sizeof(uint32_t), std::span(call).first(sizeof(uint32_t)));
  return call;
}

}  // namespace cellar::bench::thrift2
