// What the console shows of the moment, besides the metrics.

#include "monitor/hot_rows.h"
#include "monitor/port.h"
#include "protocol/admin/console_json.h"

namespace cellar::admin {
namespace {

// Empty for Cellar's own bookkeeping.
std::optional<json::object> NameOf(const monitor::HotRow& hot, const TableName& keys) {
  if (!TableName::Trusted(hot.table).is_internal()) return json::object{{"table", hot.table}, {"key", Base64(hot.row)}};
  if (hot.table != keys.text()) return std::nullopt;
  try {
    const KeyName key = KeyOfRow(hot.row);
    return json::object{{"type", key.bucket.type}, {"bucket", Base64(key.bucket.name)}, {"key", Base64(key.key)}};
  } catch (const Error&) {
    // The sample ends before the bucket's name does.
    return json::object{{"key", Base64(hot.row)}};
  }
}

double SecondsSince(monitor::Clock::time_point time) {
  return std::chrono::duration<double>(monitor::Clock::now() - time).count();
}

}  // namespace

Task<> ListHotRows(const Call& call) {
  constexpr size_t kRowsMax = 20;
  std::vector<monitor::HotRow> rows;
  const auto find = [&rows] { rows = monitor::HotRows(kRowsMax); };
  co_await call.connection.resources().spools.pool.Run(find);
  json::array shown;
  for (const monitor::HotRow& hot : rows) {
    std::optional<json::object> row = NameOf(hot, call.services.keys.table());
    if (!row) continue;
    row->insert({{"is_cut", hot.is_cut}, {"reads", hot.reads}, {"writes", hot.writes}});
    shown.push_back(std::move(*row));
  }
  call.SetJson(std::move(shown));
}

Task<> ListConnections(const Call& call) {
  constexpr size_t kClientsMax = 100;
  json::array ports;
  json::array clients;
  const auto list = [&] {
    for (const monitor::Port* port : monitor::AllPorts()) {
      ports.push_back(json::object{{"name", port->name()}, {"address", port->address}});
      for (const monitor::Client::View& client : port->Clients(kClientsMax)) {
        clients.push_back(json::object{{"port", client.port},
                                       {"address", client.address},
                                       {"requests", client.requests},
                                       {"last_operation", client.last_operation ? client.last_operation->name : ""},
                                       {"age_seconds", SecondsSince(client.opened)},
                                       {"idle_seconds", SecondsSince(client.last_active)}});
      }
    }
  };
  co_await call.connection.resources().spools.pool.Run(list);
  call.SetJson(json::object{{"ports", std::move(ports)}, {"clients", std::move(clients)}});
}

}  // namespace cellar::admin
