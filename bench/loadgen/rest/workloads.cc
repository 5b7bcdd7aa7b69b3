#include "loadgen/rest/workloads.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "loadgen/connection.h"
#include "loadgen/random.h"
#include "loadgen/rest/http.h"
#include "loadgen/rows.h"
#include "loadgen/slot.h"

namespace cellar::bench::rest {
namespace {

std::string TableName(const Options& options) { return options.table + "_rest"; }

std::string RowPath(const Options& options) {
  return fmt::format("/{}/{}", TableName(options), RowKey(RowKind::kData, 0));
}

// In a request whose path starts with RowPath.
Slot KeySlot(std::string_view request, const Options& options) {
  constexpr size_t kKeyBytes = 1 + kKeyDigits;
  return {.offset = request.find('/') + RowPath(options).size() - kKeyBytes, .size = kKeyBytes};
}

size_t Base64Size(size_t bytes) { return (bytes + 2) / 3 * 4; }

void EncodeBase64(std::span<const char> bytes, std::string& text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  text.clear();
  uint32_t bits = 0;
  int bit_count = 0;
  for (const char byte : bytes) {
    bits = (bits << 8) | static_cast<uint8_t>(byte);
    for (bit_count += 8; bit_count >= 6; bit_count -= 6) text += kDigits[(bits >> (bit_count - 6)) % 64];
  }
  if (bit_count > 0) text += kDigits[(bits << (6 - bit_count)) % 64];
  text.resize(Base64Size(bytes.size()), '=');
}

// Returns the string that follows `quoted_name`, or none. Base64 needs no escapes, so this needs no parser.
std::string_view StringMember(std::string_view json, std::string_view quoted_name) {
  const size_t name = json.find(quoted_name);
  if (name == std::string_view::npos) return {};
  const size_t quote = json.find('"', name + quoted_name.size());
  if (quote == std::string_view::npos) return {};
  json.remove_prefix(quote + 1);
  return json.substr(0, json.find('"'));
}

class RawPut {
 public:
  explicit RawPut(const Options& options)
      : request_(Request("PUT", options.endpoint, fmt::format("{}/{}:c0", RowPath(options), kFamily),
                         "application/octet-stream", std::string(options.value_bytes, '\0'))),
        key_(KeySlot(request_, options)),
        value_{.offset = request_.size() - options.value_bytes, .size = options.value_bytes} {}

  // The value is new each time, so that compression and deduplication gain nothing.
  std::string_view Fill(uint64_t row, Random& random) {
    SetRowNumber(key_.In(request_), row);
    random.Fill(value_.In(request_));
    return request_;
  }

 private:
  std::string request_;
  Slot key_;
  Slot value_;
};

class PutClient final : public Client {
 public:
  explicit PutClient(const Options& options) : table_rows_(options.rows), put_(options) {}

  std::string_view NextRequest() override { return put_.Fill(random_.Below(table_rows_), random_); }
  void CheckReply(std::string_view response) override { CheckStatus(response, kOk); }

 private:
  size_t table_rows_;
  Random random_;
  RawPut put_;
};

// Writes this connection's share of the table.
class LoadClient final : public Client {
 public:
  LoadClient(const Options& options, size_t index)
      : next_row_(options.rows * index / options.connections),
        end_row_(options.rows * (index + 1) / options.connections),
        put_(options) {}

  std::string_view NextRequest() override {
    if (next_row_ == end_row_) return {};
    return put_.Fill(next_row_++, random_);
  }

  void CheckReply(std::string_view response) override { CheckStatus(response, kOk); }

 private:
  size_t next_row_;
  size_t end_row_;
  Random random_;
  RawPut put_;
};

class GetClient final : public Client {
 public:
  explicit GetClient(const Options& options)
      : table_rows_(options.rows),
        value_digits_(Base64Size(options.value_bytes)),
        request_(Request("GET", options.endpoint, RowPath(options))),
        key_(KeySlot(request_, options)) {}

  std::string_view NextRequest() override {
    SetRowNumber(key_.In(request_), random_.Below(table_rows_));
    EncodeBase64(key_.In(request_), expected_key_);
    return request_;
  }

  void CheckReply(std::string_view response) override {
    CheckStatus(response, kOk);
    const std::string_view json = BodyOf(response, joined_chunks_);
    const std::string_view key = StringMember(json, R"("key")");
    const std::string_view value = StringMember(json, R"("$")");
    if (key == expected_key_ && value.size() == value_digits_) return;
    throw std::runtime_error(
        fmt::format("expected, in base64, row '{}' with a value of {} digits, but got '{}' with {}; "
                    "was the table loaded with the same sizes?",
                    expected_key_, value_digits_, key, value.size()));
  }

 private:
  size_t table_rows_;
  size_t value_digits_;
  Random random_;
  std::string request_;
  Slot key_;
  std::string expected_key_;
  std::string joined_chunks_;
};

class LoadWorkload final : public Workload {
 public:
  explicit LoadWorkload(Options options) : options_(std::move(options)) {}

  Framing framing() const override { return ResponseSize; }
  std::optional<uint64_t> total_items() const override { return options_.rows; }
  std::unique_ptr<Client> NewClient(size_t index) override { return std::make_unique<LoadClient>(options_, index); }

  void Prepare() override {
    const std::string path = fmt::format("/{}/schema", TableName(options_));
    Connection connection(options_.endpoint, ResponseSize);
    const std::string_view dropped = connection.Call(Request("DELETE", options_.endpoint, path));
    if (StatusOf(dropped) != kNotFound) CheckStatus(dropped, kOk);
    const std::string schema = fmt::format(R"({{"ColumnSchema": [{{"name": "{}"}}]}})", kFamily);
    CheckStatus(connection.Call(Request("PUT", options_.endpoint, path, "application/json", schema)), kCreated);
  }

 private:
  Options options_;
};

}  // namespace

std::unique_ptr<Workload> NewLoad(const Options& options) { return std::make_unique<LoadWorkload>(options); }

std::unique_ptr<Workload> NewPut(const Options& options) {
  return std::make_unique<UniformWorkload<PutClient, ResponseSize>>(options);
}

std::unique_ptr<Workload> NewGet(const Options& options) {
  return std::make_unique<UniformWorkload<GetClient, ResponseSize>>(options);
}

}  // namespace cellar::bench::rest
