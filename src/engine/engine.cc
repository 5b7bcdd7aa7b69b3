#include "engine/engine.h"

#include "base/error.h"

namespace cellar {

Task<UpdateResult> Engine::Update(const TableName& table, RowUpdate update, const UpdateFunction& function) {
  RowWrite write{std::move(update.row)};
  write.durability = update.durability;
  write.token = update.token;
  write.decider = std::make_shared<const Decider>(std::move(update.columns), std::cref(function));
  const std::span<const RowWrite> writes(&write, 1);
  std::vector<WriteResult> results = co_await Write(table, writes);
  WriteResult& result = results.front();
  if (result.failure) std::rethrow_exception(result.failure);
  UpdateResult answer{std::move(result.reply), result.replayed};
  co_return answer;
}

void ThrowTableNotFound(const TableName& table) {
  throw Error(Code::kTableNotFound, "table does not exist: {}", Public(Quoted(table.text())));
}

void ThrowTableDisabled(const TableName& table) {
  throw Error(Code::kTableDisabled, "table {} is disabled", Public(Quoted(table.text())));
}

void ThrowFamilyNotFound(const TableName& table, std::string_view family) {
  throw Error(Code::kFamilyNotFound, "table {} has no column family {}", Public(Quoted(table.text())),
              Public(Quoted(family)));
}

void ThrowNamespaceNotFound(std::string_view name) {
  throw Error(Code::kNamespaceNotFound, "namespace does not exist: {}", Public(Quoted(name)));
}

void RequireWanted(const RowSink& sink) {
  if (sink.is_abandoned()) throw Error(Code::kUnavailable, "the read was stopped, as its client has gone");
}

}  // namespace cellar
