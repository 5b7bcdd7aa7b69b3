#include "net/http_body.h"

#include "base/bytes.h"
#include "net/gzip.h"
#include "net/negotiation.h"

namespace cellar::net {
namespace {

// Reads the body to its end even if `take` fails, so that the connection stays usable.
Task<> ReadAll(HttpRequest& request, absl::FunctionRef<void(std::string_view)> take) {
  std::exception_ptr failure;
  const auto take_until_failure = [&](std::string_view bytes) {
    try {
      if (!failure) take(bytes);
    } catch (const Error&) {
      failure = std::current_exception();
    }
  };
  co_await request.ReadBody(take_until_failure);
  if (failure) std::rethrow_exception(failure);
}

Task<> ReadGzip(HttpRequest& request, const Resources& resources, absl::FunctionRef<void(std::string_view)> take) {
  Spool compressed(resources.spools);
  co_await SpoolBodyAsSent(request, compressed);
  Lease memory(resources.requests);
  co_await resources.Admit(memory, compressed.size(), 0);
  co_await compressed.Load();
  // Always on the pool, as a few bytes can stand for a great many.
  const std::function<void()> decompress = [&] { Gunzip(compressed.memory(), take); };
  co_await resources.spools.pool.Run(decompress);
}

}  // namespace

Task<> SpoolBody(HttpRequest& request, const Resources& resources, Spool& body,
                 absl::FunctionRef<void(std::string_view)> inspect) {
  const auto take = [&](std::string_view bytes) {
    if (body.size() + bytes.size() > resources.request_bytes_max) {
      throw HttpError(413, "the decompressed body is over the limit of {} bytes; split it or raise --memory",
                      resources.request_bytes_max);
    }
    inspect(bytes);
    body.Append(bytes);
  };
  const std::string_view coding = request.Header("content-encoding").value_or("");
  if (coding.empty() || Names(coding, "identity")) {
    co_await ReadAll(request, take);
  } else if (Names(coding, "gzip") || Names(coding, "x-gzip")) {
    co_await ReadGzip(request, resources, take);
  } else {
    throw HttpError(415, "Content-Encoding {} is not supported; use gzip", Quoted(coding));
  }
}

Task<> SpoolBodyAsSent(HttpRequest& request, Spool& body) {
  const auto gather = [&body](std::string_view bytes) { body.Append(bytes); };
  co_await ReadAll(request, gather);
}

size_t CountMarks(std::string_view text, std::string_view marks) {
  size_t count = 0;
  for (const char mark : marks) {
    for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) ++count;
  }
  return count;
}

void CheckItemCount(size_t items, size_t items_max) {
  if (items > items_max) {
    throw HttpError(413, "the request is over the limit of {} items; split it or raise --memory", items_max);
  }
}

Task<> DecodeBody(const Resources& resources, size_t body_bytes, absl::FunctionRef<void()> decode) {
  // Decoding more than this would hold up the thread's other connections.
  constexpr size_t kQuickDecodeBytesMax = 256 * kKiB;
  if (body_bytes > kQuickDecodeBytesMax) {
    co_await resources.spools.pool.Run(decode);
  } else {
    decode();
  }
}

}  // namespace cellar::net
