#include "mutator.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>
#include <optional>
#include <random>
#include <vector>

#include "base/bytes.h"
#include "entry_points.h"

namespace cellar::fuzz {
namespace {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

struct Field {
  [[nodiscard]] uint32_t type() const { return tag & 7; }

  uint32_t tag = 0;
  uint64_t number = 0;
  std::string bytes{};
};
using Fields = std::vector<Field>;

std::optional<Fields> Parsed(std::string_view message) {
  const int size = static_cast<int>(message.size());
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(message.data()), size);
  Fields fields;
  while (in.CurrentPosition() < size) {
    Field& field = fields.emplace_back(Field{in.ReadTag()});
    int length = field.type() == kFixed64 ? 8 : field.type() == kFixed32 ? 4 : -1;
    if (field.tag < 8 || (field.type() == kDelimited && !in.ReadVarintSizeAsInt(&length))) return std::nullopt;
    const bool is_read = field.type() == kVarint ? in.ReadVarint64(&field.number) : in.ReadString(&field.bytes, length);
    if (!is_read) return std::nullopt;
  }
  return fields;
}

void AppendVarint(std::string& out, uint64_t number) {
  std::array<uint8_t, 10> bytes{};
  out.append(bytes.data(), google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(number, bytes.data()));
}

std::string Serialized(const Fields& fields) {
  std::string out;
  for (const Field& field : fields) {
    AppendVarint(out, field.tag);
    if (field.type() == kVarint) AppendVarint(out, field.number);
    if (field.type() == kDelimited) AppendVarint(out, field.bytes.size());
    out += field.bytes;
  }
  return out;
}

std::string WithBytesMutated(std::string bytes) {
  const size_t size = bytes.size();
  bytes.resize((2 * size) + 16);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  std::string Mutate(Fields fields) {
    const size_t move = fields.empty() ? 0 : Below(24);
    const auto chosen = fields.begin() + (fields.empty() ? 0 : move < 3 ? Below(fields.size()) : Weighted(fields));
    if (move == 0) {
      Mutate(*fields.insert(chosen, NewField()));
    } else if (move == 1) {
      fields.erase(chosen);
    } else if (move == 2) {
      fields.insert(fields.begin() + Below(fields.size() + 1), Field(*chosen));
    } else {
      Mutate(*chosen);
    }
    return Serialized(fields);
  }

 private:
  size_t Below(size_t bound) { return random_() % bound; }

  // Longer fields have more to change.
  size_t Weighted(const Fields& fields) {
    const size_t one = Below(fields.size());
    const size_t other = Below(fields.size());
    return fields[one].bytes.size() >= fields[other].bytes.size() ? one : other;
  }

  Field NewField() {
    const uint32_t number = (1 + Below(1 + Below(24))) << 3;
    const uint32_t type = std::array{kVarint, kVarint, kDelimited, kDelimited, kFixed64}[Below(5)];
    return {number | type, 0, std::string(type == kFixed64 ? 8 : 0, '\0')};
  }

  uint64_t Near(uint64_t number) {
    const auto power = [this] { return uint64_t{1} << std::array{7, 8, 15, 16, 31, 32, 62, 63}[Below(8)]; };
    const uint64_t base = std::array<uint64_t, 5>{number, number, 0, Below(32), power()}[Below(5)];
    return base + Below(5) - 2;
  }

  void Mutate(Field& field) {
    if (field.type() == kVarint) {
      field.number = Near(field.number);
    } else if (field.type() != kDelimited) {
      const size_t size = field.bytes.size();
      field.bytes = WithBytesMutated(field.bytes);
      field.bytes.resize(size);
    } else if (std::optional<Fields> inside = Parsed(field.bytes); inside && Below(inside->empty() ? 2 : 32) != 0) {
      field.bytes = Mutate(std::move(*inside));
    } else if (!MutatePart(field.bytes)) {
      field.bytes = WithBytesMutated(field.bytes);
    }
  }

  bool MutatePart(std::string& bytes) {
    const size_t start = Below(bytes.size() + 1);
    const size_t move = Below(4);
    return (move == 0 && MutateDecimal(bytes, start)) || (move == 1 && MutateThriftString(bytes, start));
  }

  bool MutateDecimal(std::string& text, size_t from) {
    constexpr std::string_view kDigits = "0123456789";
    const size_t start = text.find_first_of(kDigits, from);
    if (start == std::string::npos) return false;
    const uint64_t number = Near(0);
    text.replace(start, text.find_first_not_of(kDigits, start) - start,
                 Below(2) == 0 ? std::to_string(number) : std::to_string(static_cast<int64_t>(number)));
    return true;
  }

  // In the binary protocol: a field's type and id, a length, and the bytes.
  bool MutateThriftString(std::string& message, size_t from) {
    const size_t field = message.find(std::string_view("\x0b\x00", 2), from);
    if (field == std::string::npos || field + 7 > message.size()) return false;
    const size_t length = ReadBigEndian<uint32_t>(std::string_view(message).substr(field + 3));
    const std::string text = Below(8) == 0 ? "" : WithBytesMutated(message.substr(field + 7, length));
    message.replace(field + 3, sizeof(uint32_t) + length, BigEndian<uint32_t>(text.size()) + text);
    return true;
  }

  std::minstd_rand random_;
};

}  // namespace

std::string Mutated(std::string_view message, unsigned seed) {
  return Mutator(seed).Mutate(Parsed(message).value_or(Fields()));
}

bool IsProtobuf(std::string_view bytes) { return Parsed(bytes).has_value(); }

}  // namespace cellar::fuzz
