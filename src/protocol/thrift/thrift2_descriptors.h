#pragma once

#include "hbase2_types.h"
#include "model/schema.h"

// Thrift 2's descriptors, to and from the model. Those coming in throw kInvalidArgument.
namespace cellar::thrift {

TableName NameOf(const hbase2::TTableName& given);
FamilySchema SchemaOf(const hbase2::TColumnFamilyDescriptor& given);
TableSchema SchemaOf(const hbase2::TTableDescriptor& given);
NamespaceSchema SchemaOf(const hbase2::TNamespaceDescriptor& given);

hbase2::TTableName DescriptorOf(const TableName& name);
hbase2::TTableDescriptor DescriptorOf(const TableSchema& schema);
hbase2::TNamespaceDescriptor DescriptorOf(const NamespaceSchema& schema);

}  // namespace cellar::thrift
