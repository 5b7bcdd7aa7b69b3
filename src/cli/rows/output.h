#pragma once

#include <filesystem>
#include <string>

#include "base/file_descriptor.h"

namespace cellar::rows {

// Standard output, or a file that gets its name only once it is whole and on disk. A failed write throws.
class Output {
 public:
  Output() = default;
  // "-" is standard output.
  Output(const std::filesystem::path& path, bool overwrite);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  // Append to it, and then call FlushIfFull.
  std::string& buffer() { return buffer_; }
  void FlushIfFull();
  void Finish();

  [[nodiscard]] bool is_terminal() const { return ::isatty(descriptor()) == 1; }

 private:
  [[nodiscard]] int descriptor() const { return file_.is_open() ? file_.get() : STDOUT_FILENO; }
  void Flush();
  void Require(bool succeeded) const;

  std::filesystem::path path_ = "standard output";
  std::filesystem::path unfinished_;
  FileDescriptor file_;
  std::string buffer_;
};

// Prints a short result.
void Print(std::string text);

}  // namespace cellar::rows
