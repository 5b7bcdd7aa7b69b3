#include "net/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <bit>
#include <memory>
#include <new>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"

namespace cellar::net {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

// stream := header  (deflate blocks, ending on a byte boundary)*  last block  crc32:u32  size:u32   (little-endian)
constexpr std::string_view kHeader = "\x1f\x8b\x08\0\0\0\0\0\0\x03"sv;
constexpr std::string_view kEmptyLastBlock = "\x03\0"sv;

// Compressing more than this would hold up the thread's other connections.
constexpr size_t kQuickBytesMax = 32 * kKiB;

using Buffer = std::array<char, 16 * kKiB>;
using StreamGuard = std::unique_ptr<z_stream, int (*)(z_stream*)>;

void SetInput(z_stream& stream, std::string_view bytes) {
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
}

void SetOutput(z_stream& stream, Buffer& buffer) {
  stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream.avail_out = buffer.size();
}

void AppendLittleEndian(uint32_t number, Spool& out) { out.Append(BigEndian(boost::endian::endian_reverse(number))); }

// Passes the spool's content to `take`, on the pool unless there is little.
Task<> Drain(Spool& spool, SpoolSpace& space, absl::FunctionRef<void(std::string_view)> take) {
  std::string_view piece;
  const std::function<void()> take_piece = [&] { take(piece); };
  Lease lease(space.memory);
  std::vector<char> chunk;
  if (spool.file_bytes() != 0) chunk.resize(lease.TryGrowTo(kMiB) ? kMiB : 16 * kKiB);
  for (size_t offset = 0; offset < spool.file_bytes(); offset += chunk.size()) {
    chunk.resize(std::min(chunk.size(), spool.file_bytes() - offset));
    co_await spool.ReadFile(offset, chunk);
    piece = std::string_view(chunk.data(), chunk.size());
    co_await space.pool.Run(take_piece);
  }
  piece = spool.memory();
  if (piece.size() > kQuickBytesMax) {
    co_await space.pool.Run(take_piece);
  } else {
    take(piece);
  }
  spool.Clear();
}

}  // namespace

Task<> GzipEncoder::Encode(Spool& part, bool is_last) {
  Spool encoded(space_);
  const auto deflate = [&](std::string_view bytes) { Deflate(bytes, encoded); };
  const auto put_back = [&part](std::string_view bytes) { part.Append(bytes); };
  if (!std::exchange(started_, true)) encoded.Append(kHeader);
  co_await Drain(part, space_, deflate);
  if (is_last) {
    encoded.Append(kEmptyLastBlock);
    AppendLittleEndian(checksum_, encoded);
    AppendLittleEndian(size_, encoded);
  }
  co_await Drain(encoded, space_, put_back);
}

void GzipEncoder::Deflate(std::string_view bytes, Spool& out) {
  if (bytes.empty()) return;
  // Clearing full-sized tables would cost more than compressing a small reply.
  const int window_bits = std::clamp(static_cast<int>(std::bit_width(bytes.size())), 9, MAX_WBITS);
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -window_bits, window_bits - 7, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const StreamGuard guard(&stream, deflateEnd);
  SetInput(stream, bytes);
  checksum_ = crc32(checksum_, stream.next_in, stream.avail_in);
  size_ += bytes.size();
  Buffer buffer;
  do {
    SetOutput(stream, buffer);
    deflate(&stream, Z_SYNC_FLUSH);
    out.Append({buffer.data(), buffer.size() - stream.avail_out});
  } while (stream.avail_out == 0);
}

void Gunzip(std::string_view compressed, absl::FunctionRef<void(std::string_view)> take) {
  constexpr int kGzipWrapper = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  const StreamGuard guard(&stream, inflateEnd);
  SetInput(stream, compressed);
  Buffer buffer;
  for (int status = Z_OK; status != Z_STREAM_END || stream.avail_in != 0;) {
    // Streams may be joined end to end.
    if (status == Z_STREAM_END) inflateReset(&stream);
    SetOutput(stream, buffer);
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw Error(Code::kInvalidArgument, "the body is not valid gzip: {}", stream.msg ? stream.msg : "it ends early");
    }
    take({buffer.data(), buffer.size() - stream.avail_out});
  }
}

}  // namespace cellar::net
