#pragma once

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <array>
#include <memory>

#include "base/bytes.h"
#include "base/spool.h"

// Thrift's two protocols writing into a spool, with what rows need besides: strings that are not copied first, and
// lists whose size is filled in when it is known.
namespace cellar::thrift {

using apache::thrift::protocol::TType;

class SpoolTransport final : public apache::thrift::transport::TVirtualTransport<SpoolTransport> {
 public:
  explicit SpoolTransport(Spool& spool) : spool_(spool) {}

  void write(const uint8_t* bytes, uint32_t count) { spool_.Append({reinterpret_cast<const char*>(bytes), count}); }
  [[nodiscard]] Spool& spool() const { return spool_; }

 private:
  Spool& spool_;
};

class BinaryWriter final : public apache::thrift::protocol::TBinaryProtocolT<SpoolTransport> {
 public:
  explicit BinaryWriter(Spool& spool) : TBinaryProtocolT(std::make_shared<SpoolTransport>(spool)) {}

  void Reset() {}
  Spool& spool() { return trans_->spool(); }
  void WriteStringSize(size_t size) { writeI32(static_cast<int32_t>(size)); }

  // These return the place to pass to SetSize().
  size_t BeginList(TType item) {
    writeListBegin(item, 0);
    return spool().size() - sizeof(uint32_t);
  }
  size_t BeginMap(TType key, TType value) {
    writeMapBegin(key, value, 0);
    return spool().size() - sizeof(uint32_t);
  }
  void SetSize(size_t place, uint32_t size) { spool().Overwrite(place, BigEndian(size)); }
};

class CompactWriter final : public apache::thrift::protocol::TCompactProtocolT<SpoolTransport> {
 public:
  explicit CompactWriter(Spool& spool) : TCompactProtocolT(std::make_shared<SpoolTransport>(spool)) {}

  // Forgets the structs of an abandoned reply.
  void Reset() {
    while (!lastField_.empty()) writeStructEnd();
  }
  Spool& spool() { return trans_->spool(); }
  void WriteStringSize(size_t size) { writeVarint32(size); }

  size_t BeginList(TType item) {
    writeListBegin(item, kWidestSize);
    return spool().size() - kWidestSizeBytes;
  }
  // The map must get an entry: an empty one is written differently.
  size_t BeginMap(TType key, TType value) {
    const size_t place = spool().size();
    writeMapBegin(key, value, kWidestSize);
    return place;
  }
  // As a varint padded to full width, which reads like any other.
  void SetSize(size_t place, uint32_t size) {
    std::array<char, kWidestSizeBytes> bytes{};
    for (char& byte : bytes) {
      byte = static_cast<char>((size & 0x7fU) | (&byte == &bytes.back() ? 0U : 0x80U));
      size >>= 7U;
    }
    spool().Overwrite(place, {bytes.data(), bytes.size()});
  }

 private:
  static constexpr uint32_t kWidestSize = 1U << 30U;
  static constexpr size_t kWidestSizeBytes = 5;
};

}  // namespace cellar::thrift
