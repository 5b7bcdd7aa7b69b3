#include "crdt/sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

namespace cellar::crdt {
namespace {

void FoldAlike(std::string& left, std::string& right) {
  Fold(left, right.size());
  Fold(right, left.size());
}

// The two series of Ertl's estimator ("New cardinality estimation algorithms for HyperLogLog sketches", 2017), which
// account for empty and saturated registers without tables of bias.
double Sigma(double share) {
  double sum = share;
  double weight = 1;
  for (double previous = -1; sum != previous; weight *= 2) {
    previous = sum;
    share *= share;
    sum += share * weight;
  }
  return sum;
}

double Tau(double share) {
  if (share == 0 || share == 1) return 0;
  double sum = 1 - share;
  double weight = 1;
  for (double previous = -1; sum != previous;) {
    previous = sum;
    share = std::sqrt(share);
    weight /= 2;
    sum -= (1 - share) * (1 - share) * weight;
  }
  return sum / 3;
}

}  // namespace

void Fold(std::string& block, size_t bytes) {
  while (block.size() > bytes) {
    // The bit that told the two registers apart becomes the first of the rest of the hash.
    for (size_t index = 0; index < block.size() / 2; ++index) {
      const char after_zero = block[2 * index];
      block[index] = static_cast<char>(after_zero != 0 ? after_zero + 1 : block[(2 * index) + 1] != 0);
    }
    block.resize(block.size() / 2);
  }
}

void Observe(std::string& block, uint64_t hash) {
  const int precision = kPrecisionMin + std::countr_zero(block.size());
  const int rank = std::min(std::countl_zero(hash << precision), 64 - precision) + 1;
  char& held = block[(hash >> (64 - precision)) % block.size()];
  held = std::max(held, static_cast<char>(rank));
}

void Unite(std::string& block, std::string other) {
  if (other.empty()) return;
  if (block.empty()) block.resize(other.size());
  FoldAlike(block, other);
  for (size_t index = 0; index < block.size(); ++index) block[index] = std::max(block[index], other[index]);
}

void Subtract(std::string& block, std::string earlier) {
  FoldAlike(block, earlier);
  for (size_t index = 0; index < block.size(); ++index) {
    if (block[index] <= earlier[index]) block[index] = 0;
  }
}

uint64_t Estimate(std::string_view registers) {
  std::array<double, 256> with_rank{};
  for (const unsigned char rank : registers) ++with_rank[rank];
  const auto count = static_cast<double>(registers.size());
  if (with_rank[0] == count) return 0;
  const int rank_bits = 64 - std::countr_zero(registers.size());
  double sum = count * Tau(1 - (with_rank[rank_bits + 1] / count));
  for (int rank = rank_bits; rank > 0; --rank) sum = (sum + with_rank[rank]) / 2;
  sum += count * Sigma(with_rank[0] / count);
  return static_cast<uint64_t>(std::min(std::round(count * count / (2 * std::numbers::ln2 * sum)), 0x1p63));
}

}  // namespace cellar::crdt
