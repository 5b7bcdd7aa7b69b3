#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace cellar::bench {

struct Options {
  std::string endpoint;  // HOST:PORT
  std::string replica;   // The same API at another site, or empty.
  std::string table = "cellar_bench";
  size_t connections = 64;
  size_t threads = 1;
  size_t calls_per_second = 0;  // Zero for as many as the server answers.
  double duration_seconds = 5;
  double pause_seconds = 0;  // Between preparing and measuring.
  size_t rows = 200'000;
  size_t cells_per_row = 10;
  size_t value_bytes = 100;
  bool tokens = false;            // For puts and increments.
  int server_pid = 0;             // Zero if the server's CPU time is not wanted.
  std::vector<int> backend_pids;  // What the server is a gateway to.
};

}  // namespace cellar::bench
