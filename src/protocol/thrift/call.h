#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <variant>

#include "net/connection.h"
#include "protocol/thrift/reply.h"
#include "service/access/user_services.h"

namespace cellar::thrift {

enum class Service : uint8_t { kThrift1 = 1, kThrift2 = 2 };

// What a handler works with. It answers by one of the Return calls, or by none if the method returns nothing.
struct Call {
  // Through a method's generated result struct.
  template <typename Result, typename Value>
  void Return(Value&& value) const {
    Result result;
    result.success = std::forward<Value>(value);
    result.__isset.success = true;
    reply.Return([&result](TProtocol& out) { result.write(&out); });
  }

  UserServices& services;
  net::Connection& connection;
  Reply& reply;
  // Thrift 2, until the connection has made a call that only Thrift 1 has.
  Service client_service;
};

// A call that is one write to one row. Its handler only translates, so that pipelined ones can share a sync.
struct RowCall {
  enum class Returns : uint8_t { kNothing, kWhetherApplied, kCounter, kCells, kResult, kEmptyResult, kBoundedResult };

  TableName table;
  RowWrite write;
  Returns returns = Returns::kNothing;
};

// A call's decoded arguments, bound to its handler.
class Invocation {
 public:
  using Plan = std::variant<Task<>, RowCall>;

  virtual ~Invocation() = default;
  virtual void Read(TProtocol& in) = 0;
  // The table, for a call that names one plainly.
  [[nodiscard]] virtual std::string_view table() const = 0;
  // Has no effect yet. The task, which answers the call, borrows `call` and this.
  virtual Plan Prepare(const Call& call) = 0;
};

struct Method {
  std::string_view name;
  std::unique_ptr<Invocation> (*make_invocation)();
  // The exceptions that it declares.
  bool throws_io_error;
  bool throws_illegal_argument;
  bool throws_already_exists;
};

template <typename Arguments, auto Handler>
class BoundInvocation final : public Invocation {
 public:
  void Read(TProtocol& in) override { arguments_.read(&in); }

  [[nodiscard]] std::string_view table() const override {
    if constexpr (requires { arguments_.table.data(); }) return arguments_.table;
    if constexpr (requires { arguments_.tableName.data(); }) return arguments_.tableName;
    return {};
  }

  Plan Prepare(const Call& call) override {
    if constexpr (std::is_invocable_v<decltype(Handler), Arguments&>) {
      return Handler(arguments_);
    } else {
      return Handler(call, arguments_);
    }
  }

 private:
  Arguments arguments_;
};

template <typename Result, typename Bound>
constexpr Method DescribeMethod(std::string_view name) {
  return {name, []() -> std::unique_ptr<Invocation> { return std::make_unique<Bound>(); },
          requires(Result result){result.io;
}
, requires(Result result) { result.ia; }, requires(Result result) { result.exist; }
};  // namespace cellar::thrift
}

template <typename Arguments, typename Result, Task<> (*Handler)(const Call&, Arguments&)>
constexpr Method MakeMethod(std::string_view name) {
  return DescribeMethod<Result, BoundInvocation<Arguments, Handler>>(name);
}

template <typename Arguments, typename Result, RowCall (*Handler)(Arguments&)>
constexpr Method MakeMethod(std::string_view name) {
  return DescribeMethod<Result, BoundInvocation<Arguments, Handler>>(name);
}

// A row of a method table. A handler may be a template that serves several methods with like arguments.
#define CELLAR_THRIFT1_METHOD(name, handler) \
  MakeMethod<hbase1::Hbase_##name##_args, hbase1::Hbase_##name##_result, handler>(#name)
#define CELLAR_THRIFT2_METHOD(name, handler) \
  MakeMethod<hbase2::THBaseService_##name##_args, hbase2::THBaseService_##name##_result, handler>(#name)

std::span<const Method> Thrift1ReadMethods();
std::span<const Method> Thrift1WriteMethods();
std::span<const Method> Thrift1SchemaMethods();
std::span<const Method> Thrift2ReadMethods();
std::span<const Method> Thrift2WriteMethods();
std::span<const Method> Thrift2SchemaMethods();
std::span<const Method> Thrift2ClusterMethods();

}  // namespace cellar::thrift
