#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "net/connection.h"
#include "protocol/thrift/reply.h"
#include "service/services.h"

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

  Services& services;
  net::Connection& connection;
  Reply& reply;
  // Thrift 2, until the connection has made a call that only Thrift 1 has.
  Service client_service;
};

// A call's decoded arguments, bound to its handler.
class Invocation {
 public:
  virtual ~Invocation() = default;
  virtual void Read(TProtocol& in) = 0;
  virtual Task<> Run(const Call& call) = 0;
};

struct Method {
  std::string_view name;
  std::unique_ptr<Invocation> (*make_invocation)();
  // The exceptions that it declares.
  bool throws_io_error;
  bool throws_illegal_argument;
  bool throws_already_exists;
};

template <typename Arguments, typename Result, Task<> (*Handler)(const Call&, Arguments&)>
constexpr Method MakeMethod(std::string_view name) {
  struct Bound final : Invocation {
    void Read(TProtocol& in) override { arguments.read(&in); }
    Task<> Run(const Call& call) override { return Handler(call, arguments); }
    Arguments arguments;
  };
  return {name, []() -> std::unique_ptr<Invocation> { return std::make_unique<Bound>(); },
          requires(Result result){result.io;
}
, requires(Result result) { result.ia; }, requires(Result result) { result.exist; }
};  // namespace cellar::thrift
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
