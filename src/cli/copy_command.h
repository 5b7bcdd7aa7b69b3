#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "engine/hbase/options.h"

namespace cellar {

using StoreName = std::variant<std::filesystem::path, hbase::ClusterUrl>;

// Throws kInvalidArgument.
StoreName ParseStoreName(std::string_view text);

struct CopyOptions {
  StoreName from;
  StoreName to;
  // With neither of these, everything.
  std::vector<std::string> tables;
  bool data_types = false;
  std::chrono::seconds hbase_timeout{};
};

// These print their result, and throw what goes wrong.
void RunCopy(const CopyOptions& options);
void RunAbandonCopy(const CopyOptions& options);

}  // namespace cellar
