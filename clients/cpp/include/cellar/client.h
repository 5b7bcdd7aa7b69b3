// A client of Cellar, and of HBase's Thrift 2 gateway. This header brings in the rest of the library.
//
// The inline namespace keeps its symbols apart from the server's, whose command line links both.

#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cellar/errors.h"
#include "cellar/keys.h"
#include "cellar/options.h"
#include "cellar/table.h"
#include "cellar/values.h"

namespace cellar::inline client {

struct Family {
  std::string name;
  std::optional<int32_t> max_versions{};      // Otherwise one.
  std::optional<std::chrono::seconds> ttl{};  // Otherwise forever.
  // Any others, under HBase's names, such as MIN_VERSIONS and COMPRESSION.
  std::map<std::string, std::string> settings{};
};

struct TableDescription {
  std::vector<Family> families;
  bool enabled = true;
};

struct ServerInfo {
  bool is_cellar = false;
  std::string version;     // Empty for HBase's gateway.
  std::string cluster_id;  // Empty for a gateway too old to tell.
};

// Connections to one cluster, made when first needed. Copies share them. Callable from any number of threads at once,
// but not from both sides of a fork().
//
// The first server to answer fixes the cluster id, and a server with another is never used.
class Client {
 public:
  // Throws Refused for options that make no sense.
  explicit Client(const ClientOptions& options = {});

  // A name is TABLE or NAMESPACE:TABLE. This makes no call.
  [[nodiscard]] Table table(std::string name) const { return {session_, std::move(name)}; }

  [[nodiscard]] ServerInfo Info() const;
  [[nodiscard]] std::vector<std::string> ListTables() const;
  [[nodiscard]] bool TableExists(const std::string& table) const;
  [[nodiscard]] TableDescription DescribeTable(const std::string& table) const;

  // Schema changes take no tokens, so one whose reply is lost throws OutcomeUnknown.
  void CreateTable(const std::string& table, const std::vector<Family>& families) const;
  void DisableTable(const std::string& table) const;
  void EnableTable(const std::string& table) const;
  // These two need the table to be disabled. Truncating enables it again.
  void DeleteTable(const std::string& table) const;
  void TruncateTable(const std::string& table) const;
  void AddFamily(const std::string& table, const Family& family) const;
  void DeleteFamily(const std::string& table, const std::string& family) const;
  void CreateNamespace(const std::string& name) const;
  void DeleteNamespace(const std::string& name) const;

 private:
  std::shared_ptr<internal::Session> session_;
};

}  // namespace cellar::inline client
