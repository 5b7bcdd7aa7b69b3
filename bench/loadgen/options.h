#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cellar::bench {

enum class Transport { kFramed, kBuffered, kHttp };
enum class Format { kJson, kXml, kProtobuf, kRaw };

// They outlive every workload and client.
struct Options {
  std::string endpoint;  // HOST:PORT
  std::string replica;   // The same API at another site, or empty.
  std::string table = "cellar_bench";
  size_t connections = 64;
  size_t threads = 1;
  size_t calls_per_second = 0;  // Zero for as many as the server answers.
  double duration_seconds = 5;
  double pause_seconds = 0;     // Between preparing and measuring.
  double interval_seconds = 1;  // Of which the worst is reported.
  size_t rows = 200'000;
  size_t cells_per_row = 10;
  size_t value_bytes = 100;
  size_t versions = 1;       // Of each cell, as a load writes them.
  size_t read_versions = 1;  // How many of those a get asks for.
  size_t batch_rows = 100;   // In a scan or a multi-get.
  size_t map_depth = 1;
  bool one_column = false;  // For gets and puts.
  bool zipfian = false;
  Transport transport = Transport::kFramed;
  bool compact = false;
  std::optional<Format> format;  // Unset for raw writes and JSON reads.
  std::string tls_ca;            // Empty for plain connections.
  std::string user;              // Empty for no login.
  std::string password;
  bool tokens = false;            // For puts and increments.
  int server_pid = 0;             // Zero if the server's CPU time is not wanted.
  std::vector<int> backend_pids;  // What the server is a gateway to.
};

}  // namespace cellar::bench
