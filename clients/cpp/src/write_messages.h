// These throw Refused for what HBase's gateway would misread, or answer with an error that leaves a write in doubt.

#pragma once

#include "cellar/writes.h"
#include "wire_types.h"

namespace cellar::internal {

wire::TPut PutMessage(const std::string& row, const std::vector<ColumnValue>& values, const WriteOptions& options);
wire::TDelete DeleteMessage(const std::string& row, const Deletion& what, const WriteOptions& options);
wire::TRowMutations MutationsMessage(const std::string& row, const std::vector<Change>& changes,
                                     const WriteOptions& options);
wire::TIncrement IncrementMessage(const std::string& row, const std::vector<ColumnAmount>& amounts,
                                  const WriteOptions& options);
wire::TAppend AppendMessage(const std::string& row, const ColumnValue& suffix, const WriteOptions& options);
wire::TBoundedIncrement BoundedMessage(const std::string& row, const ColumnAmount& amount, const Bounds& bounds,
                                       const WriteOptions& options);
int32_t CompareOpOf(const Condition& condition);

// An empty token removes the one that an earlier attempt set.
template <typename Mutation>
void SetToken(Mutation& mutation, const std::string& token) {
  static const std::string kAttribute = "cellar.token";
  mutation.attributes.erase(kAttribute);
  if (!token.empty()) mutation.attributes.emplace(kAttribute, token);
  mutation.__isset.attributes = !mutation.attributes.empty();
}

void SetToken(wire::TRowMutations& mutations, const std::string& token);

template <typename Mutation>
void SetToken(std::vector<Mutation>& batch, const std::string& token) {
  for (size_t index = 0; index < batch.size(); ++index) {
    SetToken(batch[index], token.empty() ? token : token + "-" + std::to_string(index));
  }
}

}  // namespace cellar::internal
