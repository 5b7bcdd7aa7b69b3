#pragma once

#include <iconv.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "base/file_descriptor.h"

namespace cellar::rows {

// The lines of a file or of standard input. They end with LF, CRLF or CR.
class Input {
 public:
  // Enough for the largest value with every byte escaped.
  static constexpr size_t kLineBytesMax = 128 << 20;

  // "-" is standard input. With an encoding, the text is converted to UTF-8.
  Input(const std::string& path, const std::optional<std::string>& encoding);

  // With its ending, and good until the next call. Empty at the end. Throws std::invalid_argument.
  std::string_view Next();

  [[nodiscard]] const std::string& name() const { return name_; }
  // Of the line that Next last gave or failed on.
  [[nodiscard]] uint64_t line() const { return line_; }
  // From 0 to 1, if the size is known.
  [[nodiscard]] std::optional<double> share_read() const;

 private:
  // False at the end.
  bool Fill();
  size_t ReadInto(std::string& buffer);

  std::string name_;
  FileDescriptor file_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_{nullptr, &::iconv_close};
  std::string unconverted_;
  std::string text_;
  size_t given_ = 0;  // How much of text_ has been given out.
  uint64_t line_ = 0;
  uint64_t file_bytes_ = 0;
  uint64_t read_bytes_ = 0;
};

}  // namespace cellar::rows
