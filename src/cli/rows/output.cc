#include "cli/rows/output.h"

#include <fcntl.h>

#include "base/error.h"

namespace cellar::rows {

namespace fs = std::filesystem;

Output::Output(const fs::path& path, bool overwrite) {
  if (path == "-") return;
  path_ = path;
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    file_ = FileDescriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    Require(file_.is_open());
    return;
  }
  auto permissions = static_cast<fs::perms>(0666);
  if (fs::exists(path)) {
    if (!overwrite) throw Error(Code::kRefused, "{} exists; --overwrite replaces it", Quoted(path.native()));
    path_ = fs::canonical(path);
    permissions = fs::status(path).permissions();
  }
  const fs::path unfinished = fmt::format("{}.unfinished-{}", path_.native(), ::getpid());
  file_ = FileDescriptor(
      ::open(unfinished.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, static_cast<mode_t>(permissions)));
  Require(file_.is_open());
  unfinished_ = unfinished;
}

Output::~Output() {
  if (!unfinished_.empty()) ::unlink(unfinished_.c_str());
}

void Output::FlushIfFull() {
  constexpr size_t kBufferBytes = 256 << 10;
  if (buffer_.size() >= kBufferBytes) Flush();
}

void Output::Finish() {
  Flush();
  if (unfinished_.empty()) return;
  Require(::fsync(file_.get()) == 0 && ::rename(unfinished_.c_str(), path_.c_str()) == 0);
  unfinished_.clear();
  const FileDescriptor folder(::open(fs::absolute(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  Require(!folder.is_open() || ::fsync(folder.get()) == 0);
}

void Output::Flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t written = ::write(descriptor(), rest.data(), rest.size());
    Require(written > 0);
    rest.remove_prefix(written);
  }
  buffer_.clear();
}

void Output::Require(bool succeeded) const {
  if (!succeeded) throw Error(Code::kRefused, "cannot write {}: {}", Quoted(path_.native()), LastSystemError());
}

void Print(std::string text) {
  Output output;
  output.buffer() = std::move(text);
  output.Finish();
}

}  // namespace cellar::rows
