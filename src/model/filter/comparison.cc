#include "model/filter/comparison.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <cstring>
#include <functional>

#include "base/error.h"
#include "model/filter/java_regex.h"
#include "model/filter/pattern.h"
#include "model/filter/utf8.h"

namespace cellar {
namespace {

// Needs an operand of lower-case ASCII.
bool ContainsIgnoringCase(std::string_view subject, std::string_view operand) {
  std::string lowered(subject);
  absl::AsciiStrToLower(&lowered);
  // The only other letters whose lower case has ASCII in it.
  if (!IsAscii(lowered)) absl::StrReplaceAll({{"\u212a", "k"}, {"\u0130", "i\u0307"}}, &lowered);
  // Unlike find(), it takes linear time.
  return memmem(lowered.data(), lowered.size(), operand.data(), operand.size()) != nullptr;
}

template <typename Operation>
bool LeavesAnyBit(std::string_view subject, std::string_view operand, Operation operation) {
  const auto leaves_none = [&](char left, char right) { return operation(left, right) == 0; };
  return subject.size() == operand.size() && !std::equal(subject.begin(), subject.end(), operand.begin(), leaves_none);
}

// Negative, zero or positive, as the subject is below, at or above the operand.
int Order(const Comparison& test, std::string_view subject) {
  using Kind = Comparison::Kind;
  // HBase counts a subject that does not match as below.
  const auto order_of = [](bool matches) { return matches ? 0 : -1; };
  switch (test.kind) {
    case Kind::kBinary:
      return subject.compare(test.operand);
    case Kind::kBinaryPrefix:
      return subject.substr(0, test.operand.size()).compare(test.operand);
    case Kind::kSubstring:
    case Kind::kRegex:
      return order_of(test.pattern ? test.pattern->IsFoundIn(subject, test.latin1)
                                   : ContainsIgnoringCase(subject, test.operand));
    case Kind::kBitAnd:
      return order_of(LeavesAnyBit(subject, test.operand, std::bit_and()));
    case Kind::kBitOr:
      return order_of(LeavesAnyBit(subject, test.operand, std::bit_or()));
    case Kind::kBitXor:
      return order_of(LeavesAnyBit(subject, test.operand, std::bit_xor()));
    case Kind::kNull:
      break;
  }
  return order_of(false);
}

}  // namespace

void Comparison::Prepare() {
  if (kind != Kind::kSubstring && kind != Kind::kRegex) return;
  if (op != Op::kEqual && op != Op::kNotEqual && op != Op::kNever) {
    throw Error(Code::kInvalidArgument, "the {} {} can only be tested for equal or not equal",
                kind == Kind::kRegex ? "regular expression" : "substring", Quoted(operand));
  }
  if (kind == Kind::kRegex) {
    pattern = std::make_shared<Pattern>(operand, regex_flags);
  } else if (IsAscii(operand)) {
    absl::AsciiStrToLower(&operand);
  } else {
    pattern = std::make_shared<Pattern>(operand,
                                        java_regex::kLiteral | java_regex::kCaseInsensitive | java_regex::kUnicodeCase);
  }
}

void Comparison::Compile() {
  Prepare();
  if (pattern) pattern->Compile();
}

bool Comparison::Passes(std::string_view subject) const {
  const int order = Order(*this, subject);
  switch (op) {
    case Op::kLess:
      return order < 0;
    case Op::kLessOrEqual:
      return order <= 0;
    case Op::kEqual:
      return order == 0;
    case Op::kNotEqual:
      return order != 0;
    case Op::kGreaterOrEqual:
      return order >= 0;
    case Op::kGreater:
      return order > 0;
    case Op::kNever:
      break;
  }
  return false;
}

size_t Comparison::CostPerByte() const {
  if (pattern) return pattern->CostPerByte();
  // The others read no more than the operand's length.
  return kind == Kind::kSubstring ? 1 : 0;
}

}  // namespace cellar
