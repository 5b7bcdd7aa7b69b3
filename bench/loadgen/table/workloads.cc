#include "loadgen/table/workloads.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "loadgen/key_chooser.h"
#include "loadgen/table/api.h"

namespace cellar::bench::table {
namespace {

constexpr size_t kLoadCallBytesMax = size_t{4} << 20;
// Inserted rows lie beyond the loaded ones, each connection's at a place of its own, and new in each run.
constexpr uint64_t kFirstInsertedRow = 1'000'000'000;
constexpr uint64_t kInsertPlaces = 8'000'000'000;

enum class Step {
  kGet,
  kGetLatest,
  kMultiGet,
  kPut,
  kUpdate,
  kInsert,
  kReadModifyWrite,
  kScan,
  kShortScan,
  kReverseScan
};

struct Mix {
  std::string_view name;
  Step usual;
  Step other = usual;
  size_t other_percent = 0;
};

constexpr auto kMixes = std::to_array<Mix>({
    {"get", Step::kGet},
    {"put", Step::kPut},
    {"multi-get", Step::kMultiGet},
    {"scan", Step::kScan},
    {"reverse-scan", Step::kReverseScan},
    {"ycsb-a", Step::kGet, Step::kUpdate, 50},
    {"ycsb-b", Step::kGet, Step::kUpdate, 5},
    {"ycsb-c", Step::kGet},
    {"ycsb-d", Step::kGetLatest, Step::kInsert, 5},
    {"ycsb-e", Step::kShortScan, Step::kInsert, 5},
    {"ycsb-f", Step::kGet, Step::kReadModifyWrite, 50},
});

class MixClient final : public Client {
 public:
  MixClient(const Options& options, const Api& api, const Mix& mix, const KeyChooser& keys)
      : options_(options), keys_(keys), other_percent_(mix.other_percent), usual_(NewTask(api, mix.usual)) {
    if (other_percent_ > 0) other_ = NewTask(api, mix.other);
  }

  std::string_view NextRequest() override {
    const Task& task = random_.Below(100) < other_percent_ ? other_ : usual_;
    ChooseRows(task.step);
    current_ = task.first.get();
    next_ = task.second.get();
    return BeginCurrent();
  }

  void CheckReply(std::string_view reply) override {
    follow_up_ = current_->Continue(reply);
    if (!follow_up_.empty() || next_ == nullptr) return;
    current_ = std::exchange(next_, nullptr);
    follow_up_ = BeginCurrent();
  }

  std::string_view FollowUp() override { return follow_up_; }

  struct Write {
    uint64_t row = 0;
    std::string_view value{};
  };
  // Its value is empty if there was none.
  const Write& last_write() const { return last_write_; }

 private:
  struct Task {
    Step step{};
    std::unique_ptr<Operation> first{};
    std::unique_ptr<Operation> second{};
  };

  std::string_view BeginCurrent() {
    const std::string_view request = current_->Begin(rows_);
    if (const std::string_view value = current_->written_value(); !value.empty()) last_write_ = {rows_.front(), value};
    return request;
  }

  Task NewTask(const Api& api, Step step) const {
    const Columns columns = options_.one_column ? Columns::kOne : Columns::kAll;
    switch (step) {
      case Step::kGet:
      case Step::kGetLatest:
        return {step, api.NewGet(1, columns)};
      case Step::kMultiGet:
        return {step, api.NewGet(options_.batch_rows, columns)};
      case Step::kPut:
        return {step, api.NewPut(1, columns)};
      case Step::kUpdate:
        return {step, api.NewPut(1, Columns::kOne)};
      case Step::kInsert:
        return {step, api.NewPut(1, Columns::kAll)};
      case Step::kReadModifyWrite:
        return {step, api.NewGet(1, columns), api.NewPut(1, Columns::kOne)};
      default:
        return {step, api.NewScan()};
    }
  }

  void ChooseRows(Step step) {
    switch (step) {
      case Step::kGetLatest:
        return rows_.assign(1, LatestRow());
      case Step::kInsert:
        return rows_.assign(1, first_inserted_ + inserted_++);
      case Step::kScan:
        return ChooseRun(options_.batch_rows);
      case Step::kShortScan:
        return ChooseRun(1 + random_.Below(options_.batch_rows));
      case Step::kReverseScan:
        ChooseRun(options_.batch_rows);
        return std::reverse(rows_.begin(), rows_.end());
      default:
        rows_.resize(step == Step::kMultiGet ? options_.batch_rows : 1);
        for (uint64_t& row : rows_) row = keys_.Key(random_);
    }
  }

  void ChooseRun(size_t length) {
    rows_.resize(std::min(length, options_.rows));
    std::iota(rows_.begin(), rows_.end(), keys_.Key(random_) % (options_.rows - rows_.size() + 1));
  }

  // Counts back through this connection's inserts, which are sure to be there, and then through the loaded rows.
  uint64_t LatestRow() {
    const uint64_t age = keys_.Rank(random_);
    return age < inserted_ ? first_inserted_ + inserted_ - 1 - age : options_.rows - 1 - (age - inserted_);
  }

  const Options& options_;
  const KeyChooser& keys_;
  size_t other_percent_;
  Task usual_;
  Task other_;
  Random random_;
  uint64_t first_inserted_ = kFirstInsertedRow + random_.Below(kInsertPlaces);
  uint64_t inserted_ = 0;
  std::vector<uint64_t> rows_;
  Operation* current_ = nullptr;
  Operation* next_ = nullptr;
  std::string_view follow_up_;
  Write last_write_;
};

using NewApi = std::unique_ptr<Api> (*)(const Options&);

class MixWorkload final : public Workload {
 public:
  MixWorkload(const Options& options, NewApi new_api, const Mix& mix)
      : options_(options),
        new_api_(new_api),
        api_(new_api(options)),
        mix_(mix),
        keys_(options.rows, options.zipfian || mix.name.starts_with("ycsb")) {}

  Connection Connect() const override { return api_->Connect(); }
  std::unique_ptr<Client> NewClient(size_t /*index*/) override {
    auto client = std::make_unique<MixClient>(options_, *api_, mix_, keys_);
    clients_.push_back(client.get());
    return client;
  }

  // Clients overwrite each other, but the last write of all is some client's last.
  void Verify(uint64_t /*calls*/) override {
    Options as_written = options_;
    as_written.format = options_.format.value_or(Format::kRaw);
    const std::unique_ptr<Api> api = new_api_(as_written);
    const std::unique_ptr<Operation> get = api->NewGet(1, Columns::kAll);
    Connection connection = api->Connect();
    bool has_written = false;
    for (const MixClient* client : clients_) {
      const MixClient::Write& write = client->last_write();
      if (write.value.empty()) continue;
      if (connection.Call(get->Begin({&write.row, 1})).find(write.value) != std::string_view::npos) return;
      has_written = true;
    }
    if (has_written) throw std::runtime_error("no connection's last put can be read back");
  }

 private:
  const Options& options_;
  NewApi new_api_;
  std::unique_ptr<Api> api_;
  Mix mix_;
  KeyChooser keys_;
  std::vector<const MixClient*> clients_;
};

// Writes this connection's share of the table, a contiguous range, in key order.
class LoadClient final : public Client {
 public:
  LoadClient(const Options& options, const Api& api, size_t index)
      : api_(api),
        rows_per_call_(std::clamp(kLoadCallBytesMax / (options.cells_per_row * options.versions * options.value_bytes),
                                  size_t{1}, api.rows_per_put_max())),
        next_row_(options.rows * index / options.connections),
        end_row_(options.rows * (index + 1) / options.connections) {}

  std::string_view NextRequest() override {
    const size_t count = std::min(rows_per_call_, end_row_ - next_row_);
    if (count == 0) return {};
    if (count != rows_.size()) put_ = api_.NewPut(count, Columns::kAll);
    rows_.resize(count);
    for (uint64_t& row : rows_) row = next_row_++;
    return put_->Begin(rows_);
  }

  void CheckReply(std::string_view reply) override { put_->Continue(reply); }

 private:
  const Api& api_;
  size_t rows_per_call_;
  size_t next_row_;
  size_t end_row_;
  std::vector<uint64_t> rows_;
  std::unique_ptr<Operation> put_;
};

class LoadWorkload final : public Workload {
 public:
  LoadWorkload(const Options& options, std::unique_ptr<Api> api) : options_(options), api_(std::move(api)) {}

  Connection Connect() const override { return api_->Connect(); }
  std::optional<uint64_t> total_items() const override { return options_.rows; }
  std::unique_ptr<Client> NewClient(size_t index) override {
    return std::make_unique<LoadClient>(options_, *api_, index);
  }
  void Prepare() override { api_->RecreateTable(); }

 private:
  const Options& options_;
  std::unique_ptr<Api> api_;
};

struct NamedApi {
  std::string_view prefix;
  NewApi make;
};
constexpr auto kApis = std::to_array<NamedApi>({
    {"", NewThrift2Api},
    {"thrift1-", NewThrift1Api},
    {"rest-", NewRestApi},
    {"riak-", NewRiakHttpApi},
    {"pb-", NewRiakProtobufApi},
});

}  // namespace

Workloads WithWorkloads(Workloads all) {
  for (const NamedApi& api : kApis) {
    all[std::string(api.prefix).append("load")] = [api](const Options& options) {
      return std::make_unique<LoadWorkload>(options, api.make(options));
    };
    for (const Mix& mix : kMixes) {
      all[std::string(api.prefix).append(mix.name)] = [api, mix](const Options& options) {
        return std::make_unique<MixWorkload>(options, api.make, mix);
      };
    }
  }
  return all;
}

}  // namespace cellar::bench::table
