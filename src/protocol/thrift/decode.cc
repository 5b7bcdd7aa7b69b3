#include "protocol/thrift/decode.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <limits>

#include "base/error.h"

namespace cellar::thrift {
namespace {

namespace protocol = apache::thrift::protocol;
using protocol::TType;

[[noreturn]] void ThrowMismatch() {
  throw Error(Code::kInvalidArgument, "a list or map holds items of the wrong type");
}

class MessageTransport final : public apache::thrift::transport::TVirtualTransport<MessageTransport> {
 public:
  MessageTransport() { remainingMessageSize_ = std::numeric_limits<int32_t>::max(); }

  void Reset(std::string_view bytes) { bytes_ = bytes; }

  [[nodiscard]] std::string_view Peek(size_t count) const { return bytes_.substr(0, count); }

  std::string_view Take(size_t count) {
    if (count > bytes_.size()) ThrowMismatch();
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(count);
    return taken;
  }

  uint32_t readAll(uint8_t* out, uint32_t count) {
    std::memcpy(out, Take(count).data(), count);
    return count;
  }

 private:
  std::string_view bytes_;
};

// Generated code reads items as the type that it expects, whatever the wire says, and so can take any bytes for a
// size. This holds it to the bytes and the items that the framer has counted.
template <typename Protocol>
class BoundedReader : public Protocol {
 public:
  BoundedReader() : Protocol(std::make_shared<MessageTransport>()) {}

  void Reset(std::string_view bytes, size_t items) {
    this->trans_->Reset(bytes);
    items_left_ = items;
  }

  uint32_t readListBegin_virt(TType& type, uint32_t& size) override {
    const uint32_t read = Protocol::readListBegin(type, size);
    Count(size);
    return read;
  }

  // The library's own would read past these overrides, and allocate whatever a string's size says.
  uint32_t skip_virt(TType type) override { return protocol::skip<TProtocol>(*this, type); }

  uint32_t readString_virt(std::string& out) override { return readBinary_virt(out); }
  uint32_t readBinary_virt(std::string& out) override {
    out.assign(this->trans_->Take(ReadStringSize()));
    return 0;
  }

 private:
  virtual uint32_t ReadStringSize() = 0;

  void Count(size_t items) {
    if (items > items_left_) ThrowMismatch();
    items_left_ -= items;
  }

  size_t items_left_ = 0;
};

class BinaryReader final : public BoundedReader<protocol::TBinaryProtocolT<MessageTransport>> {
  uint32_t readFieldBegin_virt(std::string& name, TType& type, int16_t& id) override {
    RequireTypes(1);
    return readFieldBegin(name, type, id);
  }
  uint32_t readListBegin_virt(TType& type, uint32_t& size) override {
    RequireTypes(1);
    return BoundedReader::readListBegin_virt(type, size);
  }
  uint32_t readSetBegin_virt(TType& type, uint32_t& size) override {
    RequireTypes(1);
    return readSetBegin(type, size);
  }
  uint32_t readMapBegin_virt(TType& key_type, TType& value_type, uint32_t& size) override {
    RequireTypes(2);
    return readMapBegin(key_type, value_type, size);
  }

  // The library would cast any byte to its enum.
  void RequireTypes(size_t count) const {
    for (const char type : trans_->Peek(count)) {
      if (static_cast<uint8_t>(type) > protocol::T_UTF16) ThrowMismatch();
    }
  }

  uint32_t ReadStringSize() override {
    int32_t size = 0;
    readI32(size);
    return size;
  }
};

class CompactReader final : public BoundedReader<protocol::TCompactProtocolT<MessageTransport>> {
  uint32_t ReadStringSize() override {
    int32_t size = 0;
    readVarint32(size);
    return size;
  }
};

template <typename Reader>
void Decode(std::string_view arguments, size_t items, absl::FunctionRef<void(TProtocol&)> read) {
  // Making one takes several allocations. One that has thrown is in the middle of a struct, and is not kept.
  thread_local std::unique_ptr<Reader> spare;
  std::unique_ptr<Reader> reader = spare ? std::move(spare) : std::make_unique<Reader>();
  reader->Reset(arguments, items);
  read(*reader);
  spare = std::move(reader);
}

}  // namespace

void DecodeArguments(const Envelope& envelope, std::string_view message, absl::FunctionRef<void(TProtocol&)> read) {
  const std::string_view arguments = message.substr(envelope.arguments_offset);
  try {
    if (envelope.encoding == Encoding::kCompact) {
      Decode<CompactReader>(arguments, envelope.items, read);
    } else {
      Decode<BinaryReader>(arguments, envelope.items, read);
    }
  } catch (const apache::thrift::TException& failure) {
    throw Error(Code::kInvalidArgument, "{}", failure.what());
  }
}

}  // namespace cellar::thrift
