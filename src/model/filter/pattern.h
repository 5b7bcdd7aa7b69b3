#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "model/filter/java_regex.h"

namespace re2 {
class RE2;
}

namespace cellar {

// A Java regular expression that runs on RE2, and so in time linear in the subject. Any threads can share one.
class Pattern {
 public:
  // `flags` are Java's. It only translates, which is cheap. Throws kInvalidArgument or kTooLarge.
  Pattern(std::string_view source, int32_t flags);
  ~Pattern();

  [[nodiscard]] size_t expanded_size() const { return translation_.expanded_size; }
  // All that follows needs this first. It throws as the constructor does.
  void Compile();

  [[nodiscard]] bool IsFoundIn(std::string_view bytes, bool latin1) const;

  // Every subject in which it is found starts with this.
  [[nodiscard]] const std::string& required_prefix() const { return translation_.required_prefix; }
  [[nodiscard]] size_t CostPerByte() const;
  [[nodiscard]] size_t EstimatedBytes() const;

 private:
  [[nodiscard]] bool IsFoundInText(std::string_view text) const;

  std::string quoted_source_;
  java_regex::Translation translation_;
  std::unique_ptr<const re2::RE2> compiled_;
};

}  // namespace cellar
