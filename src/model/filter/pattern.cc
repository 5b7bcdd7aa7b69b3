#include "model/filter/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "model/filter/limits.h"
#include "model/filter/utf8.h"

namespace cellar {
namespace {

// Open scanners are charged for the memory that a pattern may come to use, so a short one is allowed less.
constexpr size_t kShortPatternBytesMax = kPatternBytesMax / 4;
constexpr int kShortPatternInstructionsMax = 64;
constexpr size_t kShortPatternExpandedSizeMax = 512;

std::unique_ptr<const RE2> CompileWithin(const std::string& source, size_t bytes_max) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(static_cast<int64_t>(bytes_max));
  return std::make_unique<const RE2>(source, options);
}

}  // namespace

Pattern::Pattern(std::string_view source, int32_t flags)
    : quoted_source_(Quoted(source)), translation_(java_regex::Translate(source, flags)) {}

void Pattern::Compile() {
  const std::string re2 = std::exchange(translation_.re2, {});
  if (expanded_size() <= kShortPatternExpandedSizeMax) compiled_ = CompileWithin(re2, kShortPatternBytesMax);
  if (!compiled_ || !compiled_->ok() || compiled_->ProgramSize() > kShortPatternInstructionsMax) {
    compiled_ = CompileWithin(re2, kPatternBytesMax);
  }
  switch (compiled_->error_code()) {
    case RE2::NoError:
      break;
    case RE2::ErrorPatternTooLarge:
      throw Error(Code::kTooLarge, "the regular expression {} needs more than the limit of {} bytes", quoted_source_,
                  kPatternBytesMax);
    case RE2::ErrorRepeatSize:
      throw Error(Code::kTooLarge, "the regular expression {} repeats something more than the limit of 1000 times",
                  quoted_source_);
    default:
      throw Error(Code::kInvalidArgument, "the regular expression {} has {}, which is not supported", quoted_source_,
                  Quoted(compiled_->error_arg()));
  }
}

Pattern::~Pattern() = default;

bool Pattern::IsFoundIn(std::string_view bytes, bool latin1) const {
  return IsAscii(bytes) ? IsFoundInText(bytes) : IsFoundInText(AsUtf8(bytes, latin1));
}

bool Pattern::IsFoundInText(std::string_view text) const {
  if (RE2::PartialMatch(text, *compiled_)) return true;
  if (!translation_.has_dollar) return false;
  // Java's $ also matches before a final line break.
  for (const std::string_view line_break : {"\r\n", "\n", "\r", "\xc2\x85", "\u2028", "\u2029"}) {
    if (text.ends_with(line_break)) {
      return RE2::PartialMatch(text.substr(0, text.size() - line_break.size()), *compiled_);
    }
  }
  return false;
}

// A large program may outgrow its cache of states, and then steps through many instructions for each byte.
size_t Pattern::CostPerByte() const { return 2 + (compiled_->ProgramSize() / 4); }

// RE2 divides its allowance between several caches of states, and a search for any match fills one: a third at most.
size_t Pattern::EstimatedBytes() const {
  constexpr size_t kInstructionBytes = 64;
  // It also keeps the parsed pattern, which can be far larger than the program.
  const size_t instructions = std::max<size_t>(compiled_->ProgramSize(), expanded_size());
  return (compiled_->options().max_mem() / 3) + (instructions * kInstructionBytes);
}

}  // namespace cellar
