#include "protocol/admin/handlers.h"

namespace cellar::admin {

// Every listener is bound before any is served, so only the embedded store can be unwell. A gateway does not ask its
// cluster: all gateways would fail at once, even while only the master or one region is away.
Task<> CheckHealth(const Call& call) {
  co_await call.services.schemas.ClusterId();
  call.response.SetText(200, "ok");
}

Task<> ListTypes(const Call& call) {
  JsonProps types = co_await call.services.buckets.DescribeTypes();
  call.SetJson(std::move(types));
}

Task<> CreateType(const Call& call) {
  const std::string_view body = co_await call.ReadBody();
  const JsonProps props = ParseProps(body);
  co_await call.services.buckets.CreateType(call.name, props);
  call.response.status = 201;
}

Task<> EnableTokens(const Call& call) {
  const TableName table = TableName::Parse(call.name);
  co_await call.services.schemas.EnableTokens(table);
  call.response.status = 204;
}

}  // namespace cellar::admin
