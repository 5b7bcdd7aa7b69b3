#include "model/hbase_error.h"

namespace cellar {
namespace {

std::string_view ExceptionName(Code code) {
  switch (code) {
    case Code::kTableNotFound:
      return "TableNotFoundException";
    case Code::kTableExists:
      return "TableExistsException";
    case Code::kTableDisabled:
      return "TableNotEnabledException";
    case Code::kTableEnabled:
      return "TableNotDisabledException";
    case Code::kFamilyNotFound:
      return "NoSuchColumnFamilyException";
    case Code::kBadFamilyChange:
      return "InvalidFamilyOperationException";
    case Code::kNamespaceNotFound:
      return "NamespaceNotFoundException";
    case Code::kNamespaceExists:
      return "NamespaceExistException";
    case Code::kRefused:
      return "DoNotRetryIOException";
    case Code::kNotLoggedIn:
    case Code::kDenied:
      return "AccessDeniedException";
    case Code::kTokenExpired:
      return "TokenExpiredException";
    case Code::kTokenFromFuture:
      return "TokenFromFutureException";
    case Code::kTokenReused:
      return "TokenReusedException";
    case Code::kOutcomeUnknown:
      return "OutcomeUnknownException";
    default:
      return {};
  }
}

}  // namespace

std::string HBaseMessage(const Error& error) {
  const std::string_view name = ExceptionName(error.code());
  return name.empty() ? error.what() : fmt::format("{}: {}", name, error.what());
}

}  // namespace cellar
