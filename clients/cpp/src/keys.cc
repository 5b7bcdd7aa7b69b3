#include "cellar/keys.h"

#include <bit>
#include <cmath>

#include "cellar/values.h"

namespace cellar {
namespace {

constexpr uint64_t kTopBit = uint64_t{1} << 63;
constexpr uint64_t kNanPart = 0xfff8'0000'0000'0000;

// What follows a zero byte in a string part. The end sorts first, which puts a string before its extensions.
constexpr char kEndMark = '\x01';
constexpr char kZeroMark = '\xff';

uint64_t OrderedBits(double number) {
  if (std::isnan(number)) return kNanPart;
  if (number == 0) return kTopBit;
  const auto bits = std::bit_cast<uint64_t>(number);
  return number < 0 ? ~bits : bits | kTopBit;
}

}  // namespace

namespace internal {

void AppendPart(std::string& key, uint64_t part) { key += EncodeInt64Value(static_cast<int64_t>(part)); }

void AppendPart(std::string& key, int64_t part) { AppendPart(key, static_cast<uint64_t>(part) ^ kTopBit); }

void AppendPart(std::string& key, double part) { AppendPart(key, OrderedBits(part)); }

void AppendPart(std::string& key, std::string_view part) {
  for (const char byte : part) {
    key += byte;
    if (byte == '\0') key += kZeroMark;
  }
  key += {'\0', kEndMark};
}

void TakePart(std::string_view& key, uint64_t& part) {
  part = static_cast<uint64_t>(DecodeInt64Value(key.substr(0, sizeof part)));
  key.remove_prefix(sizeof part);
}

void TakePart(std::string_view& key, int64_t& part) { part = static_cast<int64_t>(TakeAs<uint64_t>(key) ^ kTopBit); }

void TakePart(std::string_view& key, double& part) {
  const auto bits = TakeAs<uint64_t>(key);
  part = std::bit_cast<double>(bits >= kTopBit ? bits ^ kTopBit : ~bits);
  if (OrderedBits(part) != bits) throw CodecError("the key has a -0 or a NaN that encoding never writes");
}

void TakePart(std::string_view& key, std::string& part) {
  while (true) {
    const size_t zero = key.find('\0');
    if (zero == std::string_view::npos || zero + 1 == key.size()) throw CodecError("the key ends inside a string");
    const char mark = key[zero + 1];
    part += key.substr(0, zero);
    key.remove_prefix(zero + 2);
    if (mark == kEndMark) return;
    if (mark != kZeroMark) throw CodecError("a string in the key has a zero byte that is not escaped");
    part += '\0';
  }
}

}  // namespace internal

std::string client::PrefixEnd(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (!end.empty()) ++end.back();
  return end;
}

}  // namespace cellar
