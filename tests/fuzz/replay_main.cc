// Stands in for libFuzzer in an ordinary build. It runs the files in the folders that it is given, and then as many
// mutations of them as -runs=N says, which are the same every time.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>
#include <sstream>
#include <vector>

#include "entry_points.h"

namespace {

constexpr size_t kRoomToGrow = 1024;

std::minstd_rand chance;

std::vector<uint8_t> ContentOf(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

}  // namespace

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t size_max) {
  if (size == 0) return 0;
  const size_t place = chance() % size;
  const size_t move = chance() % 4;
  if (move == 0) return std::shift_left(data + place, data + size, 1) - data;
  if (move == 1 && size < size_max) std::shift_right(data + place, data + ++size, 1);
  data[place] = move == 2 ? data[chance() % size] : chance();
  return size;
}

int main(int argc, char** argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  int runs = 0;
  std::vector<std::filesystem::path> files;
  for (const std::string argument : std::span(argv, argc).subspan(1)) {
    if (argument.starts_with("-runs=")) runs = std::stoi(argument.substr(argument.find('=') + 1));
    if (!argument.starts_with('-')) files.insert(files.end(), std::filesystem::directory_iterator(argument), {});
  }
  std::ranges::sort(files);
  for (const std::filesystem::path& file : files) {
    fmt::print(stderr, "Running: {}\n", file.string());
    const std::vector<uint8_t> input = ContentOf(file);
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
  for (int run = 0; run < runs; ++run) {
    const std::filesystem::path& file = files.at(chance() % files.size());
    fmt::print(stderr, "Running: mutation {}, of {}\n", run, file.string());
    std::vector<uint8_t> input = ContentOf(file);
    size_t size = input.size();
    input.resize(size + kRoomToGrow);
    for (int times = run % 4; times >= 0; --times) {
      size = LLVMFuzzerCustomMutator(input.data(), size, input.size(), chance());
    }
    LLVMFuzzerTestOneInput(input.data(), size);
  }
  fmt::print(stderr, "Done {} runs\n", files.size() + runs);
  // The target's threads still run, and use what exit() would destroy.
  std::quick_exit(EXIT_SUCCESS);
}
