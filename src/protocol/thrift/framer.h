#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cellar::thrift {

enum class Encoding : uint8_t { kBinary, kCompact };

// Thrift's own numbers for these.
enum class WireType : uint8_t {
  kNone = 0,
  kBool = 2,
  kByte = 3,
  kDouble = 4,
  kI16 = 6,
  kI32 = 8,
  kI64 = 10,
  kString = 11,
  kStruct = 12,
  kMap = 13,
  kSet = 14,
  kList = 15,
};

// What can be known of a call without decoding its arguments.
struct Envelope {
  Encoding encoding = Encoding::kBinary;
  bool framed = false;
  std::string method;
  int32_t sequence_id = 0;
  size_t arguments_offset = 0;
  // By field id, for the low ids that tell the two services apart.
  std::array<WireType, 8> argument_types{};
  // In all lists, sets and maps together.
  size_t items = 0;
};

// Recognises the framing and encoding of one call and finds its end, as its bytes arrive. An unframed message does
// not state its length, and Thrift's readers can only start over; this looks at each byte once and keeps none.
class Framer {
 public:
  static constexpr size_t kDepthMax = 32;

  // Takes what it can and returns how much. The rest, at most a few hundred bytes unless the call is complete,
  // must be offered again with what follows. Throws kInvalidArgument or kTooLarge if the end cannot be found.
  size_t Feed(std::string_view bytes);

  [[nodiscard]] bool has_envelope() const { return envelope_.arguments_offset != 0; }
  [[nodiscard]] bool complete() const { return has_envelope() && open_.empty(); }
  [[nodiscard]] const Envelope& envelope() const { return envelope_; }
  // The call will be at least this long.
  [[nodiscard]] size_t least_bytes() const { return frame_end_.value_or(taken_ + skip_); }

 private:
  class Input;

  // A struct or container being read. A map's items alternate between the two types.
  struct Open {
    bool is_struct = true;
    std::array<WireType, 2> item_types{};
    uint64_t items_left = 0;
  };
  // The start of a value: bytes to pass over, or something to open.
  struct Value {
    size_t skip = 0;
    std::optional<Open> opens{};
  };

  // These change nothing if the input runs out.
  void ReadEnvelope(Input& input);
  void ReadField(Input& input);
  void ReadItem(Input& input);

  void Begin(const Value& value);
  static Value ReadBinaryValue(Input& input, WireType type);
  static Value ReadCompactValue(Input& input, WireType type);
  [[nodiscard]] bool is_compact() const { return envelope_.encoding == Encoding::kCompact; }

  Envelope envelope_;
  absl::InlinedVector<Open, 6> open_;
  size_t taken_ = 0;
  size_t skip_ = 0;
  std::optional<size_t> frame_end_;
  // Compact field ids are relative to the one before.
  int64_t last_argument_id_ = 0;
};

}  // namespace cellar::thrift
