#pragma once

#include "hbase_rpc.pb.h"
#include "model/schema.h"

// Schemas to and from HBase's messages.
namespace cellar::hbase {

pb::TableName MessageOf(const TableName& name);

// Leaves out the token family.
TableSchema SchemaOf(const pb::TableSchema& message);
// Keeps the token family, and what else the model has no place for. Throws kInvalidArgument if a family has its name.
void WriteSchema(const TableSchema& schema, pb::TableSchema& message);

bool HasTokenFamily(const pb::TableSchema& message);
void AddTokenFamily(pb::TableSchema& message);

NamespaceSchema SchemaOf(const pb::Namespace& message);
pb::Namespace MessageOf(const NamespaceSchema& schema);

}  // namespace cellar::hbase
