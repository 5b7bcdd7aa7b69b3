#pragma once

#include <cstddef>
#include <cstdint>

// libFuzzer's interface. Without it, replay_main.cc makes the calls and has the last function.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int LLVMFuzzerInitialize(int* argc, char*** argv);
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t size_max, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t* one, size_t one_size, const uint8_t* other, size_t other_size,
                                 uint8_t* out, size_t size_max, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t size_max);
}
// NOLINTEND(readability-identifier-naming)
