#include "cli/rows/input.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "base/error.h"
#include "base/json_text.h"

namespace cellar::rows {
namespace {

constexpr size_t kReadBytes = 256 << 10;

// Or the end of the text. strcspn() takes many bytes at once, but also stops at a NUL.
size_t FindLineEnd(const std::string& text, size_t at) {
  for (;; ++at) {
    at += std::strcspn(text.c_str() + at, "\r\n");
    if (at == text.size() || text[at] != '\0') return at;
  }
}

}  // namespace

Input::Input(const std::string& path, const std::optional<std::string>& encoding)
    : name_(path == "-" ? "standard input" : Quoted(path)),
      file_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status{};
  if (!file_.is_open() || ::fstat(file_.get(), &status) != 0) {
    throw Error(Code::kRefused, "cannot read {}: {}", name_, LastSystemError());
  }
  if (S_ISREG(status.st_mode)) file_bytes_ = status.st_size;
  if (!encoding) return;
  iconv_t converter = ::iconv_open("UTF-8", encoding->c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw std::invalid_argument(Quoted(*encoding) + " is not an encoding; `iconv --list` names them");
  }
  converter_.reset(converter);
}

std::string_view Input::Next() {
  ++line_;
  size_t length = 0;
  // The byte after a CR may be the rest of the ending.
  do {
    length = FindLineEnd(text_, given_ + length) - given_;
    if (length >= kLineBytesMax)
      throw std::invalid_argument(fmt::format("it is over {} MiB long", kLineBytesMax >> 20));
  } while ((given_ + length == text_.size() || (given_ + length + 1 == text_.size() && text_.back() == '\r')) &&
           Fill());
  const std::string_view rest = std::string_view(text_).substr(given_);
  const std::string_view line = rest.substr(0, length + (rest.substr(length).starts_with("\r\n") ? 2 : 1));
  given_ += line.size();
  return line_ == 1 ? WithoutByteOrderMark(line) : line;
}

std::optional<double> Input::share_read() const {
  if (file_bytes_ == 0) return std::nullopt;
  return static_cast<double>(read_bytes_) / static_cast<double>(file_bytes_);
}

bool Input::Fill() {
  text_.erase(0, std::exchange(given_, 0));
  if (!converter_) return ReadInto(text_) > 0;
  const bool ended = ReadInto(unconverted_) == 0;
  const size_t start = text_.size();
  char* from = unconverted_.data();
  size_t from_left = unconverted_.size();
  size_t to_left = 4 * from_left;
  text_.resize(start + to_left);
  char* to = &text_[start];
  const bool invalid = ::iconv(converter_.get(), &from, &from_left, &to, &to_left) == SIZE_MAX && errno == EILSEQ;
  text_.resize(text_.size() - to_left);
  unconverted_.erase(0, unconverted_.size() - from_left);
  // The text before a fault is given out first, so that the right line is blamed.
  if (text_.size() > start) return true;
  if (invalid || (ended && from_left > 0))
    throw std::invalid_argument("it is not in the encoding that --encoding names");
  return !ended;
}

size_t Input::ReadInto(std::string& buffer) {
  const size_t start = buffer.size();
  buffer.resize(start + kReadBytes);
  const ssize_t count = ::read(file_.get(), &buffer[start], kReadBytes);
  if (count < 0) throw std::invalid_argument("it cannot be read: " + LastSystemError());
  buffer.resize(start + count);
  read_bytes_ += count;
  return count;
}

}  // namespace cellar::rows
