#include "protocol/rest/call.h"
#include "protocol/rest/handlers.h"

namespace cellar::rest {
namespace {

std::string NameOf(const Call& call) { return net::PercentDecode(call.path[1]); }

Task<NamespaceSchema> GivenSchema(const Call& call) {
  NamespaceSchema schema{NameOf(call)};
  const auto decode = [&] { schema.configuration = ParseProperties(call.body); };
  if (!call.body.bytes.empty()) co_await call.Decode(decode);
  co_return schema;
}

}  // namespace

Task<> ListNamespaces(const Call& call) {
  std::vector<NamespaceSchema> namespaces = co_await call.services.schemas.ListNamespaces();
  std::vector<std::string> names;
  names.reserve(namespaces.size());
  for (NamespaceSchema& schema : namespaces) names.push_back(std::move(schema.name));
  WriteNamespaceList(call.reply(), names);
}

Task<> GetNamespace(const Call& call) {
  const std::string name = NameOf(call);
  const NamespaceSchema schema = co_await call.services.schemas.DescribeNamespace(name);
  WriteProperties(call.reply(), schema.configuration);
}

Task<> CreateNamespace(const Call& call) {
  const NamespaceSchema schema = co_await GivenSchema(call);
  co_await call.services.schemas.CreateNamespace(schema);
  call.SetCreated({"namespaces", schema.name});
}

Task<> AlterNamespace(const Call& call) {
  const NamespaceSchema schema = co_await GivenSchema(call);
  try {
    co_await call.services.schemas.AlterNamespace(schema);
  } catch (const Error& error) {
    if (error.code() != Code::kNamespaceNotFound) throw;
    throw net::HttpError(403, "{}; create it with POST", error.what());
  }
  call.response.headers.emplace_back("Content-Type", "text/plain");
  call.response.body.Append(call.UrlOf({"namespaces", schema.name}));
}

Task<> DropNamespace(const Call& call) {
  const std::string name = NameOf(call);
  co_await call.services.schemas.DropNamespace(name);
}

Task<> ListNamespaceTables(const Call& call) {
  const std::string name = NameOf(call);
  const std::vector<TableInfo> tables = co_await call.services.schemas.ListTablesIn(name);
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const TableInfo& table : tables) names.emplace_back(table.schema.name.qualifier());
  WriteTableList(call.reply(), names);
}

}  // namespace cellar::rest
