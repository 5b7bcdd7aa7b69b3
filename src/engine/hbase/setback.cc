#include "engine/hbase/setback.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <variant>

namespace cellar::hbase {
namespace {

using Kind = Setback::Kind;

struct Meaning {
  std::string_view name;
  std::variant<Kind, Code> meaning;
};

// As in HBase's own client, the class decides: the flag `do_not_retry` is absent from a batch's exceptions.
constexpr auto kMeanings = std::to_array<Meaning>({
    {"NotServingRegionException", Kind::kMisplaced},
    {"RegionOpeningException", Kind::kMisplaced},
    {"RegionMovedException", Kind::kMisplaced},
    {"WrongRegionException", Kind::kMisplaced},
    {"RegionServerStoppedException", Kind::kMisplaced},
    {"RegionServerAbortedException", Kind::kMisplaced},
    {"ServerNotRunningYetException", Kind::kMisplaced},
    {"MasterNotRunningException", Kind::kMisplaced},
    {"MasterStoppedException", Kind::kMisplaced},
    {"PleaseHoldException", Kind::kMisplaced},
    {"RegionTooBusyException", Kind::kBusy},
    {"CallQueueTooBigException", Kind::kBusy},
    {"CallDroppedException", Kind::kBusy},
    {"RpcThrottlingException", Kind::kBusy},
    {"MultiActionResultTooLarge", Kind::kBusy},
    {"UnknownScannerException", Kind::kInterrupted},
    {"OutOfOrderScannerNextException", Kind::kInterrupted},
    {"ScannerResetException", Kind::kInterrupted},
    {"LeaseException", Kind::kInterrupted},
    {"TimeoutIOException", Kind::kInterrupted},
    {"TableNotFoundException", Code::kTableNotFound},
    {"TableExistsException", Code::kTableExists},
    {"TableNotEnabledException", Code::kTableDisabled},
    {"TableNotDisabledException", Code::kTableEnabled},
    {"NoSuchColumnFamilyException", Code::kFamilyNotFound},
    {"InvalidFamilyOperationException", Code::kBadFamilyChange},
    {"NamespaceNotFoundException", Code::kNamespaceNotFound},
    {"NamespaceExistException", Code::kNamespaceExists},
    {"DoNotRetryIOException", Code::kRefused},
    {"FailedSanityCheckException", Code::kRefused},
    {"ConstraintException", Code::kRefused},
    {"AccessDeniedException", Code::kRefused},
    {"QuotaExceededException", Code::kRefused},
    {"SpaceLimitingException", Code::kRefused},
    {"RowTooBigException", Code::kTooLarge},
    {"RequestTooBigException", Code::kTooLarge},
});

// The first line, without the class names that Java puts before it.
std::string ReasonIn(std::string_view text, std::string_view java_class) {
  constexpr size_t kShownBytes = 300;
  const std::string prefix = fmt::format("{}: ", java_class);
  while (text.starts_with(prefix)) text.remove_prefix(prefix.size());
  std::string reason(text.substr(0, std::min(text.find('\n'), kShownBytes)));
  std::ranges::replace_if(reason, [](char byte) { return !absl::ascii_isprint(byte); }, '?');
  return reason;
}

}  // namespace

Error Setback::Causing(Code code, std::string_view outcome) const {
  const std::string_view text = what();
  if (text.size() == reason_bytes_) return {code, "{}: {}", Public(outcome), Public(text)};
  return {code, "{}: {}{}", Public(outcome), Public(text.substr(0, reason_bytes_)), text.substr(reason_bytes_)};
}

std::exception_ptr FailureOf(std::string_view java_class, std::string_view text) {
  const std::string_view name = java_class.substr(java_class.rfind('.') + 1);
  const std::string reason = ReasonIn(text, java_class);
  if (name == "AccessDeniedException" && reason.starts_with("Authentication is required")) {
    return std::make_exception_ptr(
        Error(Code::kUnsupported, "the HBase cluster requires Kerberos authentication, which is not supported"));
  }
  // These two have no class of their own, or a whole schema in their text.
  if (name == "DoNotRetryIOException" && reason.find(" exceeds limit of ") != std::string::npos) {
    return std::make_exception_ptr(Error(Code::kTooLarge, "{}", reason));
  }
  if (std::string family, table;
      RE2::PartialMatch(reason, "^Column family (.*) does not exist in region ([^,]*),", &family, &table)) {
    return std::make_exception_ptr(
        Error(Code::kFamilyNotFound, "table {} has no column family {}", Quoted(table), Quoted(family)));
  }
  const auto* known = std::ranges::find(kMeanings, name, &Meaning::name);
  const std::variant<Kind, Code> meaning = known == kMeanings.end() ? Kind::kUnexplained : known->meaning;
  if (const Code* code = std::get_if<Code>(&meaning)) return std::make_exception_ptr(Error(*code, "{}", reason));
  return std::make_exception_ptr(Setback(std::get<Kind>(meaning), ReasonIn(name, {}) + ": ", reason));
}

std::optional<Error> ErrorIn(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void ThrowMalformedReply(std::string_view what) {
  throw Setback(Kind::kUnexplained, fmt::format("the server sent {} that is not HBase's", what));
}

}  // namespace cellar::hbase
