#pragma once

#include <google/protobuf/message_lite.h>

#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/spool.h"

namespace cellar::riak_pb {

// Writes frames to a spool field by field, so that no reply need be held whole.
//
//   frame := length:u32 code:u8 fields        the length is big-endian and counts what follows it
class Reply {
 public:
  // Clients keep lengths in signed 32-bit integers.
  static constexpr size_t kFrameBytesMax = 2000 * kMiB;

  explicit Reply(Spool& out, size_t frame_bytes_max = kFrameBytesMax) : out_(out), frame_bytes_max_(frame_bytes_max) {}

  // Replaces a frame that has not been ended.
  void Begin(uint8_t code);
  void End();
  [[nodiscard]] uint8_t code() const { return code_; }
  [[nodiscard]] bool has_fields() const;

  // Whatever adds to a frame throws kTooLarge past its limit.
  void Bytes(int field, std::string_view bytes);
  void Unsigned(int field, uint64_t number);
  void Signed(int field, int64_t number);
  // Adds the fields of a small message.
  void Fields(const google::protobuf::MessageLite& message);

  // The fields added between Open() and Close() make a nested message. Discard() takes it back instead.
  struct Nested {
    size_t tag_offset;
    size_t content_offset;
  };
  Nested Open(int field);
  void Close(Nested nested);
  void Discard(Nested nested) { out_.Truncate(nested.tag_offset); }

 private:
  void Append(std::string_view bytes);
  void Varint(uint64_t number);

  Spool& out_;
  size_t frame_bytes_max_;
  size_t start_ = 0;
  uint8_t code_ = 0;
  bool is_open_ = false;
};

}  // namespace cellar::riak_pb
