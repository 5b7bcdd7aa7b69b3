#include "loadgen/thrift/call_builder.h"

#include <fmt/core.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "loadgen/rest/http.h"
#include "loadgen/thrift/big_endian.h"

namespace cellar::bench::thrift {

namespace wire = apache::thrift::protocol;
using apache::thrift::transport::TMemoryBuffer;

namespace {

// What comes before a message. Its own size does not depend on the message's, so slots stay where they are.
std::string Envelope(const Options& options, size_t message_bytes) {
  if (options.transport == Transport::kHttp) {
    constexpr std::string_view kType = "application/x-thrift";
    const std::string headers = fmt::format("{}Content-Type: {}\r\nContent-Length: {:<10}\r\n",
                                            rest::Headers(options, kType), kType, message_bytes);
    return rest::Request("POST", headers, "/");
  }
  std::string length(options.transport == Transport::kFramed ? sizeof(uint32_t) : 0, '\0');
  StoreBigEndian(message_bytes, length);
  return length;
}

}  // namespace

struct CallBuilder::Encoder {
  std::shared_ptr<TMemoryBuffer> buffer = std::make_shared<TMemoryBuffer>();
  std::unique_ptr<wire::TProtocol> protocol;
  size_t envelope_bytes = 0;
};

CallBuilder::CallBuilder(const Options& options, const std::string& method)
    : options_(options), encoder_(std::make_unique<Encoder>()) {
  if (options.compact) {
    encoder_->protocol = std::make_unique<wire::TCompactProtocol>(encoder_->buffer);
  } else {
    encoder_->protocol = std::make_unique<wire::TBinaryProtocol>(encoder_->buffer);
  }
  encoder_->envelope_bytes = Envelope(options, 0).size();
  encoder_->protocol->writeMessageBegin(method, wire::T_CALL, 0);
  encoder_->protocol->writeStructBegin("");
}

CallBuilder::~CallBuilder() = default;

Slot CallBuilder::Binary(int16_t id, std::string_view value) {
  encoder_->protocol->writeFieldBegin("", wire::T_STRING, id);
  return WriteBytes(value);
}

Slot CallBuilder::MapOfOne(int16_t id, std::string_view key, std::string_view value) {
  encoder_->protocol->writeFieldBegin("", wire::T_MAP, id);
  encoder_->protocol->writeMapBegin(wire::T_STRING, wire::T_STRING, 1);
  WriteBytes(key);
  return WriteBytes(value);
}

Slot CallBuilder::WriteBytes(std::string_view value) {
  encoder_->protocol->writeBinary(std::string(value));
  return {.offset = encoder_->envelope_bytes + encoder_->buffer->available_read() - value.size(), .size = value.size()};
}

void CallBuilder::I32(int16_t id, int32_t value) {
  encoder_->protocol->writeFieldBegin("", wire::T_I32, id);
  encoder_->protocol->writeI32(value);
}

void CallBuilder::I64(int16_t id, int64_t value) {
  encoder_->protocol->writeFieldBegin("", wire::T_I64, id);
  encoder_->protocol->writeI64(value);
}

void CallBuilder::Bool(int16_t id, bool value) {
  encoder_->protocol->writeFieldBegin("", wire::T_BOOL, id);
  encoder_->protocol->writeBool(value);
}

std::vector<Slot> CallBuilder::BinaryList(int16_t id, size_t size, std::string_view value) {
  encoder_->protocol->writeFieldBegin("", wire::T_LIST, id);
  encoder_->protocol->writeListBegin(wire::T_STRING, static_cast<uint32_t>(size));
  std::vector<Slot> slots(size);
  for (Slot& slot : slots) slot = WriteBytes(value);
  return slots;
}

void CallBuilder::WriteStruct(const std::function<void()>& write_fields) {
  encoder_->protocol->writeStructBegin("");
  write_fields();
  encoder_->protocol->writeFieldStop();
  encoder_->protocol->writeStructEnd();
}

void CallBuilder::Struct(int16_t id, const std::function<void()>& write_fields) {
  encoder_->protocol->writeFieldBegin("", wire::T_STRUCT, id);
  WriteStruct(write_fields);
}

void CallBuilder::StructList(int16_t id, size_t size, const std::function<void(size_t index)>& write_fields) {
  encoder_->protocol->writeFieldBegin("", wire::T_LIST, id);
  encoder_->protocol->writeListBegin(wire::T_STRUCT, static_cast<uint32_t>(size));
  for (size_t index = 0; index < size; ++index) WriteStruct([&] { write_fields(index); });
}

std::string CallBuilder::Finish() {
  encoder_->protocol->writeFieldStop();
  std::string call = Envelope(options_, encoder_->buffer->available_read());
  encoder_->buffer->appendBufferToString(call);
  return call;
}

}  // namespace cellar::bench::thrift
