#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"

// The tables in which Cellar keeps its own data. They are in kInternalNamespace, which HBase's APIs never show.
namespace cellar {

// Does nothing if the table exists. Its families keep one version.
Task<> EnsureInternalTable(Engine& engine, const TableName& table, std::vector<std::string> families,
                           std::vector<std::string> split_keys);

}  // namespace cellar
