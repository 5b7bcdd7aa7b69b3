#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace cellar {

class Pattern;

// A test of some bytes, the subject: `subject op operand`.
struct Comparison {
  // Numbered as in HBase's messages. kNever is its NO_OP.
  enum class Op : uint8_t { kLess, kLessOrEqual, kEqual, kNotEqual, kGreaterOrEqual, kGreater, kNever };
  enum class Kind : uint8_t { kBinary, kBinaryPrefix, kSubstring, kRegex, kBitAnd, kBitOr, kBitXor, kNull };

  Op op = Op::kEqual;
  Kind kind = Kind::kBinary;
  std::string operand;
  // For kRegex: the flags of java.util.regex.Pattern, and whether a byte is a character, rather than UTF-8 being read.
  int32_t regex_flags = 0;
  bool latin1 = false;
  // The operand of kSubstring or kRegex, compiled.
  std::shared_ptr<const Pattern> pattern = nullptr;

  [[nodiscard]] bool Passes(std::string_view subject) const;
};

}  // namespace cellar
