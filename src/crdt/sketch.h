#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// HyperLogLog. A sketch of precision p has 2^p registers of one byte, cut into 16 blocks by the first bits of a
// member's hash. So a member's block does not depend on the precision, which a block's size tells.
namespace cellar::crdt {

constexpr int kPrecisionMin = 4;
constexpr int kPrecisionMax = 16;
constexpr int kPrecisionDefault = 14;
constexpr size_t kSketchBlocks = size_t{1} << kPrecisionMin;

inline size_t BlockOf(uint64_t hash) { return hash >> (64 - kPrecisionMin); }
inline size_t BlockBytes(int precision) { return size_t{1} << (precision - kPrecisionMin); }

// Lowers a block's precision until it has at most this many bytes.
void Fold(std::string& block, size_t bytes);
void Observe(std::string& block, uint64_t hash);
// These two bring both blocks to the lower precision. An empty block has seen nothing.
void Unite(std::string& block, std::string other);
// Clears the registers that have not grown beyond `earlier`.
void Subtract(std::string& block, std::string earlier);

// The number of distinct members, from all the registers in order.
uint64_t Estimate(std::string_view registers);

}  // namespace cellar::crdt
