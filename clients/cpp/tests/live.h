#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "cellar/client.h"

namespace cellar {

// Gives each test an empty table on the server at $CELLAR_SERVER. $CELLAR_MODE may mention `framed` and `compact`.
class Live : public testing::Test {
 protected:
  static std::string Variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  }

  static ClientOptions Options() {
    const std::string mode = Variable("CELLAR_MODE");
    return {.servers = {Variable("CELLAR_SERVER")},
            .framed = mode.find("framed") != std::string::npos,
            .compact = mode.find("compact") != std::string::npos,
            .connect_timeout = std::chrono::minutes(1),
            .call_timeout = std::chrono::milliseconds::max(),
            // A retry would hide a fault.
            .max_retries = 0};
  }

  void SetUp() override { client_.CreateTable(table_.name(), {{.name = "f", .max_versions = 3}, {.name = "g"}}); }

  Client client_{Options()};
  Table table_ = client_.table(testing::UnitTest::GetInstance()->current_test_info()->name());
  const Column a_{"f", "a"};
  const Column b_{"f", "b"};
  const Column other_{"g", ""};
};

}  // namespace cellar
