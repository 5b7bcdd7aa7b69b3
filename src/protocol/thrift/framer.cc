#include "protocol/thrift/framer.h"

#include <algorithm>
#include <limits>

#include "base/bytes.h"
#include "base/error.h"

namespace cellar::thrift {
namespace {

constexpr uint32_t kStrictBinaryStart = 0x80010000;
constexpr uint8_t kCompactStart = 0x82;
constexpr size_t kMethodBytesMax = 255;

[[noreturn]] void ThrowMalformed(std::string_view what) {
  throw Error(Code::kInvalidArgument, "malformed Thrift message: {}", Public(what));
}

size_t CheckedSize(uint64_t size) {
  if (size > std::numeric_limits<int32_t>::max()) ThrowMalformed("a length is negative");
  return size;
}

WireType FromCompact(unsigned type) {
  using enum WireType;
  constexpr std::array<WireType, 16> kTypes = {kNone,   kBool,   kBool, kByte, kI16, kI32,   kI64,
                                               kDouble, kString, kList, kSet,  kMap, kStruct};
  return kTypes.at(type & 0x0fU);
}

}  // namespace

// Reads past its end as zeros and remembers that it did, so that a token can be read first and checked once.
class Framer::Input {
 public:
  explicit Input(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool ran_out() const { return offset_ > bytes_.size(); }
  [[nodiscard]] size_t offset() const { return offset_; }

  [[nodiscard]] uint8_t Peek() const { return offset_ < bytes_.size() ? bytes_[offset_] : 0; }
  uint8_t Byte() {
    const uint8_t byte = Peek();
    ++offset_;
    return byte;
  }

  template <typename Integer>
  Integer Fixed() {
    const std::string_view bytes = Bytes(sizeof(Integer));
    return ran_out() ? 0 : ReadBigEndian<Integer>(bytes);
  }

  uint64_t Varint() {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = Byte();
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
    ThrowMalformed("a number is too long");
  }

  std::string_view Bytes(size_t count) {
    offset_ += count;
    return ran_out() ? std::string_view() : std::string_view(bytes_.data() + offset_ - count, count);
  }

 private:
  std::string_view bytes_;
  size_t offset_ = 0;
};

size_t Framer::Feed(std::string_view bytes) {
  const size_t taken_before = taken_;
  while (!complete()) {
    const size_t skipped = std::min(skip_, bytes.size());
    bytes.remove_prefix(skipped);
    taken_ += skipped;
    skip_ -= skipped;
    if (bytes.empty()) break;
    Input input(bytes);
    if (!has_envelope()) {
      ReadEnvelope(input);
    } else if (open_.back().is_struct) {
      ReadField(input);
    } else {
      ReadItem(input);
    }
    if (input.ran_out()) break;
    bytes.remove_prefix(input.offset());
    taken_ += input.offset();
    if (frame_end_ && taken_ + skip_ > *frame_end_) break;
  }
  if (frame_end_) {
    if (complete() && taken_ < *frame_end_) ThrowMalformed("it is shorter than its frame");
    const size_t least = complete() ? taken_ : taken_ + skip_ + (skip_ == 0 ? bytes.size() : 0) + 1;
    if (least > *frame_end_) ThrowMalformed("it is longer than its frame");
  }
  return taken_ - taken_before;
}

void Framer::ReadEnvelope(Input& input) {
  Input ahead = input;
  const auto length = ahead.Fixed<uint32_t>();
  const uint8_t fifth = ahead.Byte();
  if (ahead.ran_out()) {
    input = ahead;
    return;
  }
  // After the length of an old client's method name comes a letter; after a frame's, a message's first byte.
  Envelope envelope;
  envelope.framed = input.Peek() < 0x80 && (fifth == 0 || fifth >= 0x80);
  if (envelope.framed) input.Fixed<uint32_t>();
  const auto read_method = [&](uint64_t size) {
    if (size > kMethodBytesMax) ThrowMalformed("it does not start like a call in the binary or compact protocol");
    envelope.method = input.Bytes(size);
  };
  if (input.Peek() == kCompactStart) {
    envelope.encoding = Encoding::kCompact;
    input.Fixed<uint16_t>();
    envelope.sequence_id = static_cast<int32_t>(input.Varint());
    read_method(input.Varint());
  } else {
    const auto start = input.Fixed<uint32_t>();
    const bool is_strict = (start & 0xffff0000U) == kStrictBinaryStart;
    read_method(is_strict ? input.Fixed<uint32_t>() : start);
    if (!is_strict) input.Byte();
    envelope.sequence_id = input.Fixed<int32_t>();
  }
  const size_t frame_end = sizeof(length) + length;
  if (envelope.framed && input.offset() >= frame_end) ThrowMalformed("it is longer than its frame");
  if (input.ran_out()) return;
  if (envelope.framed) frame_end_ = frame_end;
  envelope.arguments_offset = input.offset();
  envelope_ = std::move(envelope);
  open_.emplace_back();
}

void Framer::ReadField(Input& input) {
  const uint8_t head = input.Byte();
  if (head == 0) {
    if (!input.ran_out()) open_.pop_back();
    return;
  }
  const WireType type = is_compact() ? FromCompact(head) : static_cast<WireType>(head);
  int64_t id = 0;
  Value value;
  if (is_compact()) {
    const unsigned step = head >> 4U;
    // Zigzag coding doubles the ids that matter here.
    id = step != 0 ? last_argument_id_ + step : static_cast<int16_t>(input.Varint() / 2);
    // A field's head holds its boolean.
    if (type != WireType::kBool) value = ReadCompactValue(input, type);
  } else {
    id = input.Fixed<int16_t>();
    value = ReadBinaryValue(input, type);
  }
  if (input.ran_out()) return;
  if (open_.size() == 1) {
    last_argument_id_ = id;
    if (id >= 0 && id < std::ssize(envelope_.argument_types)) envelope_.argument_types.at(id) = type;
  }
  Begin(value);
}

void Framer::ReadItem(Input& input) {
  Open& container = open_.back();
  if (container.items_left == 0) {
    open_.pop_back();
    return;
  }
  const WireType type = container.item_types.at(container.items_left % 2);
  const Value value = is_compact() ? ReadCompactValue(input, type) : ReadBinaryValue(input, type);
  if (input.ran_out()) return;
  --container.items_left;
  Begin(value);
}

void Framer::Begin(const Value& value) {
  skip_ = value.skip;
  if (!value.opens) return;
  if (open_.size() == kDepthMax) throw Error(Code::kTooLarge, "the call nests deeper than the limit of {}", kDepthMax);
  envelope_.items += value.opens->items_left;
  open_.push_back(*value.opens);
}

Framer::Value Framer::ReadBinaryValue(Input& input, WireType type) {
  switch (type) {
    case WireType::kBool:
    case WireType::kByte:
      return {1};
    case WireType::kI16:
      return {2};
    case WireType::kI32:
      return {4};
    case WireType::kI64:
    case WireType::kDouble:
      return {8};
    case WireType::kString:
      return {CheckedSize(input.Fixed<uint32_t>())};
    case WireType::kStruct:
      return {0, Open{}};
    case WireType::kList:
    case WireType::kSet: {
      const auto item = static_cast<WireType>(input.Byte());
      return {0, Open{false, {item, item}, CheckedSize(input.Fixed<uint32_t>())}};
    }
    case WireType::kMap: {
      const auto key = static_cast<WireType>(input.Byte());
      const auto value = static_cast<WireType>(input.Byte());
      return {0, Open{false, {key, value}, 2 * CheckedSize(input.Fixed<uint32_t>())}};
    }
    default:
      ThrowMalformed("a value has an unknown type");
  }
}

Framer::Value Framer::ReadCompactValue(Input& input, WireType type) {
  switch (type) {
    case WireType::kI16:
    case WireType::kI32:
    case WireType::kI64:
      input.Varint();
      return {};
    case WireType::kString:
      return {CheckedSize(input.Varint())};
    case WireType::kList:
    case WireType::kSet: {
      constexpr unsigned kSizeFollows = 15;
      const uint8_t head = input.Byte();
      const WireType item = FromCompact(head);
      return {0, Open{false, {item, item}, head >> 4U == kSizeFollows ? CheckedSize(input.Varint()) : head >> 4U}};
    }
    case WireType::kMap: {
      const size_t size = CheckedSize(input.Varint());
      const uint8_t types = size == 0 ? 0 : input.Byte();
      return {0, Open{false, {FromCompact(types >> 4U), FromCompact(types)}, 2 * size}};
    }
    default:
      return ReadBinaryValue(input, type);
  }
}

}  // namespace cellar::thrift
