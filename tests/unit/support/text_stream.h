#pragma once

#include "service/keys/data_types.h"
#include "support/replica.h"

namespace cellar::test {

class TextStream final : public ValueStream {
 public:
  void Counter(crdt::Total total) override { value.Counter(total); }
  void Register(std::string_view text) override { value.Register(text); }
  void Flag(bool enabled) override { value.Flag(enabled); }
  void Estimate(uint64_t members) override { value.Estimate(members); }
  void Member(std::string_view member) override { value.Member(member); }
  void BeginField(std::string_view name, crdt::Kind kind) override { value.BeginField(name, kind); }
  void EndField(crdt::Kind kind) override { value.EndField(kind); }
  Task<bool> Drain() override { co_return true; }

  ValueText value;
};

}  // namespace cellar::test
