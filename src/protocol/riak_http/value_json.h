#pragma once

#include "net/http.h"
#include "service/keys/data_types.h"

namespace cellar::riak_http {

// Writes a data type's value into a response as JSON, and sends a large one on in chunks. For a set or map, the caller
// writes the outermost brackets. Throws 406 for text that is not UTF-8.
class ValueJson final : public ValueStream {
 public:
  explicit ValueJson(net::HttpResponse& response) : response_(response) {}

  void Open(crdt::Kind kind);
  void Close(crdt::Kind kind);

  void Counter(crdt::Total total) override;
  void Register(std::string_view value) override;
  void Flag(bool enabled) override;
  void Estimate(uint64_t members) override;
  void Member(std::string_view member) override;
  void BeginField(std::string_view name, crdt::Kind kind) override;
  void EndField(crdt::Kind kind) override;
  Task<bool> Drain() override;

 private:
  void Separate();
  void Text(std::string_view what, std::string_view text);

  net::HttpResponse& response_;
  bool is_first_ = true;
  bool has_content_ = false;
};

}  // namespace cellar::riak_http
