#pragma once

#include <cstdint>
#include <cstring>
#include <random>
#include <span>
#include <string_view>

namespace cellar::bench {

// SplitMix64. The standard engines would make filling values the load generator's main cost.
class Random {
 public:
  // Seeded afresh, or a second run would ask for just the rows that the first left in the server's cache.
  Random() : state_(std::random_device()()) {}

  uint64_t Below(uint64_t bound) { return Next() % bound; }

  // From zero to just short of one.
  double Fraction() { return static_cast<double>(Next() >> 11) * 0x1p-53; }

  // `alphabet` has 64 letters.
  void FillLetters(std::span<char> text, std::string_view alphabet) {
    Fill(text);
    for (char& letter : text) letter = alphabet[static_cast<uint8_t>(letter) % 64];
  }

  void Fill(std::span<char> bytes) {
    for (; bytes.size() >= sizeof(uint64_t); bytes = bytes.subspan(sizeof(uint64_t))) {
      const uint64_t word = Next();
      std::memcpy(bytes.data(), &word, sizeof word);
    }
    const uint64_t word = Next();
    std::memcpy(bytes.data(), &word, bytes.size());
  }

 private:
  uint64_t Next() {
    uint64_t word = state_ += 0x9e3779b97f4a7c15;
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
  }

  uint64_t state_;
};

}  // namespace cellar::bench
