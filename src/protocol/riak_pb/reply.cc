#include "protocol/riak_pb/reply.h"

#include <google/protobuf/wire_format_lite.h>

#include <array>

#include "base/error.h"

namespace cellar::riak_pb {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedOutputStream;

constexpr size_t kHeadBytes = sizeof(uint32_t) + 1;
constexpr size_t kVarintBytesMax = 10;
constexpr size_t kVarintBase = 128;
// A nested message's length is known only at its end, so it gets a varint padded to the longest that parsers take.
using PaddedLength = std::array<char, 5>;

}  // namespace

void Reply::Begin(uint8_t code) {
  if (is_open_) out_.Truncate(start_);
  is_open_ = true;
  start_ = out_.size();
  code_ = code;
  const std::array<char, kHeadBytes> head{0, 0, 0, 0, static_cast<char>(code)};
  Append({head.data(), head.size()});
}

void Reply::End() {
  out_.Overwrite(start_, BigEndian(static_cast<uint32_t>(out_.size() - start_ - sizeof(uint32_t))));
  is_open_ = false;
}

bool Reply::has_fields() const { return out_.size() > start_ + kHeadBytes; }

void Reply::Bytes(int field, std::string_view bytes) {
  Varint(WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED));
  Varint(bytes.size());
  Append(bytes);
}

void Reply::Unsigned(int field, uint64_t number) {
  Varint(WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_VARINT));
  Varint(number);
}

void Reply::Signed(int field, int64_t number) { Unsigned(field, WireFormatLite::ZigZagEncode64(number)); }

void Reply::Fields(const google::protobuf::MessageLite& message) { Append(message.SerializeAsString()); }

Reply::Nested Reply::Open(int field) {
  const size_t tag_offset = out_.size();
  Varint(WireFormatLite::MakeTag(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED));
  constexpr PaddedLength kRoom{};
  Append({kRoom.data(), kRoom.size()});
  return {tag_offset, out_.size()};
}

void Reply::Close(Nested nested) {
  size_t size = out_.size() - nested.content_offset;
  const size_t length_offset = nested.content_offset - sizeof(PaddedLength);
  // Padding would be much of a short message, and moving one costs little.
  if (size < kVarintBase && length_offset >= out_.file_bytes()) {
    const std::string content(out_.memory().substr(nested.content_offset - out_.file_bytes()));
    out_.Truncate(length_offset);
    Varint(size);
    Append(content);
    return;
  }
  PaddedLength length{};
  for (char& byte : length) {
    byte = static_cast<char>((size % kVarintBase) + (&byte == &length.back() ? 0 : kVarintBase));
    size /= kVarintBase;
  }
  out_.Overwrite(length_offset, {length.data(), length.size()});
}

void Reply::Append(std::string_view bytes) {
  if (out_.size() - start_ + bytes.size() > frame_bytes_max_) {
    throw Error(Code::kTooLarge, "the reply is over the limit of {} bytes for one message; stream it, or use HTTP",
                frame_bytes_max_);
  }
  out_.Append(bytes);
}

void Reply::Varint(uint64_t number) {
  std::array<uint8_t, kVarintBytesMax> bytes{};
  const uint8_t* end = CodedOutputStream::WriteVarint64ToArray(number, bytes.data());
  Append({reinterpret_cast<const char*>(bytes.data()), static_cast<size_t>(end - bytes.data())});
}

}  // namespace cellar::riak_pb
