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
  // Set by Prepare() if the test needs RE2.
  std::shared_ptr<Pattern> pattern = nullptr;

  // Call one of these once the fields above are set. The first leaves the pattern for the caller to compile. They throw
  // kInvalidArgument or kTooLarge.
  void Prepare();
  void Compile();

  [[nodiscard]] bool Passes(std::string_view subject) const;
  // The work of Passes() for each byte of the subject, where 1 is about that of copying it.
  [[nodiscard]] size_t CostPerByte() const;
};

}  // namespace cellar
