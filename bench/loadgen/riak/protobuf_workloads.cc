#include <fmt/core.h>

#include <stdexcept>

#include "loadgen/riak/tally.h"
#include "loadgen/riak/workloads.h"
#include "loadgen/thrift2/big_endian.h"
#include "loadgen/thrift2/reply.h"

namespace cellar::bench::riak {
namespace {

constexpr size_t kLengthBytes = 4;
constexpr char kFetchCode = 80;
constexpr char kUpdateCode = 82;
constexpr uint8_t kMoreBytes = 0x80;

// Field 5, op { counter_op { increment: 1 } }.
constexpr std::string_view kIncrement = "\x2a\x04\x0a\x02\x08\x02";
// A fetch's reply starts with the type, COUNTER. If the key exists, value { counter_value } follows.
constexpr std::string_view kIsCounter = "\x10\x01";
constexpr size_t kBytesBeforeCounter = 3;

std::string BytesField(int number, std::string_view bytes) {
  std::string field(1, static_cast<char>(number << 3 | 2));
  size_t size = bytes.size();
  for (; size >= kMoreBytes; size >>= 7) field += static_cast<char>(size | kMoreBytes);
  field += static_cast<char>(size);
  return field.append(bytes);
}

std::string Request(char code, std::string_view bucket, std::string_view operation) {
  std::string frame = std::string(kLengthBytes, '\0') + code;
  frame.append(BytesField(1, bucket)).append(BytesField(2, kSomeKey)).append(BytesField(3, "counters"));
  frame.append(operation);
  thrift2::StoreBigEndian(frame.size() - kLengthBytes, std::span(frame).first(kLengthBytes));
  return frame;
}

// A reply's code is one more than its request's.
std::string_view PayloadOf(std::string_view frame, char request_code) {
  frame.remove_prefix(kLengthBytes);
  if (frame.starts_with(static_cast<char>(request_code + 1))) return frame.substr(1);
  throw std::runtime_error(fmt::format("the server answered {:?}", frame.substr(0, 200)));
}

void CheckUpdated(std::string_view frame) { PayloadOf(frame, kUpdateCode); }

uint64_t Count(std::string_view frame) {
  const std::string_view payload = PayloadOf(frame, kFetchCode);
  if (!payload.starts_with(kIsCounter)) throw std::runtime_error("a fetch did not return a counter");
  if (payload == kIsCounter) return 0;
  const std::string_view varint = payload.substr(kIsCounter.size() + kBytesBeforeCounter);
  uint64_t zigzag = 0;
  for (auto byte = varint.rbegin(); byte != varint.rend(); ++byte) {
    zigzag = zigzag << 7 | static_cast<uint8_t>(*byte) % kMoreBytes;
  }
  return zigzag / 2;
}

std::unique_ptr<Workload> NewIncrements(const Options& options, std::string_view name, size_t keys) {
  const std::string bucket = fmt::format("{}_protobuf_{}", options.table, name);
  // Riak's frames have their length where Thrift's do.
  return std::make_unique<TallyWorkload>(
      options.endpoint, TallyWorkload::Plan{thrift2::FrameSize, keys, Request(kUpdateCode, bucket, kIncrement),
                                            CheckUpdated, Request(kFetchCode, bucket, ""), Count});
}

}  // namespace

std::unique_ptr<Workload> NewProtobufIncrement(const Options& options) {
  return NewIncrements(options, "many", options.rows);
}

std::unique_ptr<Workload> NewProtobufHotIncrement(const Options& options) { return NewIncrements(options, "hot", 1); }

}  // namespace cellar::bench::riak
