#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace cellar {

// A Java regular expression that runs on RE2, and so in time linear in the subject. Any threads can share one.
class Pattern {
 public:
  // `flags` are Java's. Throws kInvalidArgument or kTooLarge.
  Pattern(std::string_view source, int32_t flags);
  ~Pattern();

  [[nodiscard]] bool IsFoundIn(std::string_view bytes, bool latin1) const;

  // Every subject in which it is found starts with this.
  [[nodiscard]] const std::string& required_prefix() const { return required_prefix_; }
  [[nodiscard]] size_t CostPerByte() const;
  [[nodiscard]] size_t EstimatedBytes() const;

 private:
  [[nodiscard]] bool IsFoundInText(std::string_view text) const;

  std::unique_ptr<const re2::RE2> compiled_;
  std::string required_prefix_;
  bool has_dollar_ = false;
};

}  // namespace cellar
