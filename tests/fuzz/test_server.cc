#include "test_server.h"

#include <boost/json/object.hpp>

#include "monitor/port.h"
#include "service/services.h"
#include "support/test_engine.h"
#include "target.h"

namespace cellar::fuzz {
namespace {

constexpr size_t kInputsPerStore = 500;
// Far above libFuzzer's limit on one allocation, so that it sees one by a declared length.
constexpr size_t kRequestBytesMax = 256 * kMiB;

class StringConnection final : public net::Connection {
 public:
  StringConnection(const net::Resources& resources, std::string_view requests, size_t piece_bytes)
      : resources_(resources), unsent_(requests), piece_bytes_(piece_bytes == 0 ? requests.size() : piece_bytes) {}

  [[nodiscard]] std::string_view input() const override { return input_; }
  void Consume(size_t bytes) override {
    Require(bytes <= input_.size(), "only what has arrived is consumed");
    input_.remove_prefix(bytes);
  }

  Task<> Receive() override {
    const bool has_more = co_await AwaitRequest();
    if (!has_more) throw net::Disconnected();
  }
  // Each time into a new buffer of just that size, so that the sanitizer sees a stale or long read.
  Task<bool> AwaitRequest() override {
    co_await Flush({});
    if (unsent_.empty()) co_return false;
    const std::string_view piece = unsent_.substr(0, piece_bytes_);
    unsent_.remove_prefix(piece.size());
    std::vector<char> buffer(input_.size() + piece.size());
    piece.copy(buffer.data() + input_.copy(buffer.data(), input_.size()), piece.size());
    buffer_ = std::move(buffer);
    input_ = {buffer_.data(), buffer_.size()};
    co_return true;
  }

  Spool& output() override { return output_; }
  Task<> Flush(std::string_view head) override {
    co_await output_.Load();
    replies.append(head).append(output_.memory());
    output_.Clear();
  }

  [[nodiscard]] bool takes_requests() const override { return true; }
  bool IsAbandoned() override { return false; }
  [[nodiscard]] bool can_start_tls() const override { return false; }
  Task<> StartTls() override { Fail("TLS starts only with a certificate", {}); }
  [[nodiscard]] const Channel& channel() const override { return channel_; }
  [[nodiscard]] net::Address local_address() const override { return {"127.0.0.1", 1}; }
  [[nodiscard]] monitor::Client& client() const override { return client_; }
  [[nodiscard]] const net::Resources& resources() const override { return resources_; }

  std::string replies;

 private:
  static monitor::Port& ThePort() {
    static monitor::Port& port = monitor::AddPort("rest");
    return port;
  }

  const net::Resources& resources_;
  std::string_view unsent_;
  size_t piece_bytes_;
  std::vector<char> buffer_;
  std::string_view input_;
  Spool output_{resources_.spools};
  Channel channel_;
  mutable monitor::Client client_{ThePort(), "fuzzer"};
};

Task<> Serve(TestServer::Protocol protocol, StringConnection& connection, Services& services) {
  net::LoginWatch login([] { return true; });
  try {
    const bool has_request = co_await connection.AwaitRequest();
    if (has_request) co_await protocol(connection, services, login);
  } catch (const net::Disconnected&) {  // NOLINT(bugprone-empty-catch): the last request is cut short.
  }
  co_await connection.Flush({});
}

void RequireNoFault(std::string_view replies) {
  static const std::vector<const monitor::Operation*> kOperations = monitor::AllOperations();
  for (const monitor::Operation* operation : kOperations) {
    for (const Code code : {Code::kOutcomeUnknown, Code::kCorruption, Code::kInternal}) {
      if (operation->failures[static_cast<size_t>(code)].count == 0) continue;
      Fail(fmt::format("{} {} never fails as {}", operation->protocol, operation->name, NameOf(code)), replies);
    }
  }
}

TableSchema UsualSchema(const TableName& name) {
  const Retention versions{.max_versions = 5};
  TableSchema schema{name,
                     {test::FamilyWith("a", versions), test::FamilyWith("b", {.max_versions = 1}),
                      test::FamilyWith("f", versions), test::FamilyWith("g", {3, 1, 3600, KeepDeleted::kYes})}};
  Normalize(schema);
  return schema;
}

bool AreAlike(const TableSchema& one, const TableSchema& other) {
  const auto settings = [](const FamilySchema& family) { return std::tie(family.name, family.attributes); };
  return one.attributes == other.attributes && std::ranges::equal(one.families, other.families, {}, settings, settings);
}

}  // namespace

// Its site has no peers, so none of its timers need ever fire.
class TestServer::Instance final : private sites::Runtime {
 public:
  Instance() {
    Await(services_.Start());
    Await(services_.buckets.CreateType("gsets", {{"datatype", "gset"}}));
    Await(services_.buckets.CreateType("hlls", {{"datatype", "hll"}}));
    Await(services_.buckets.CreateType("siblings", {{"allow_mult", true}}));
    Await(PutBackSchemas());
  }
  ~Instance() override { Await(site_.Stop()); }

  template <typename T>
  T Await(Task<T> task) {
    return test::Started(executor_, std::move(task)).Finish();
  }

  Task<> PutBackSchemas() {
    Engine& engine = store_.engine();
    std::map<std::string, const TableInfo*> missing;
    for (const TableInfo& usual : usual_tables_) missing[usual.schema.name.text()] = &usual;
    for (const TableInfo& table : co_await engine.ListTables()) {
      const auto usual = missing.find(table.schema.name.text());
      if (usual != missing.end() && usual->second->enabled == table.enabled &&
          AreAlike(usual->second->schema, table.schema)) {
        missing.erase(usual);
      } else if (!table.schema.name.is_internal()) {
        if (table.enabled) co_await engine.SetEnabled(table.schema.name, false);
        co_await engine.DropTable(table.schema.name);
      }
    }
    for (const auto& [name, table] : missing) {
      co_await engine.CreateTable(table->schema, {});
      if (!table->enabled) co_await engine.SetEnabled(table->schema.name, false);
    }
    for (const NamespaceSchema& each : co_await services_.schemas.ListNamespaces()) {
      if (each.name != kDefaultNamespace && each.name != kSystemNamespace) co_await engine.DropNamespace(each.name);
    }
  }

  std::string Converse(Protocol protocol, std::string_view requests, size_t piece_bytes) {
    std::string replies;
    {
      StringConnection connection(resources_, requests, piece_bytes);
      Await(Serve(protocol, connection, services_));
      replies = std::move(connection.replies);
    }
    RequireNoFault(replies);
    Require(requests_.used() + spools_.memory.used() == 0, "a connection gives back its memory", replies);
    return replies;
  }

 private:
  Executor& executor() override { return executor_; }
  void At(sites::Time /*time*/, std::function<void()> /*work*/) override {}
  sites::Time Now() override { return {}; }
  uint64_t WallMicros() override { return 1000 * ++store_.now; }
  uint64_t Random() override { return random_(); }

  const std::array<TableInfo, 2> usual_tables_{{{UsualSchema({"", "t"}), true}, {UsualSchema({"", "off"}), false}}};
  std::mt19937_64 random_;
  BlockingExecutor executor_;
  test::TestEngine store_;
  ThreadPool pool_{1, "fuzz-pool"};
  sites::Site site_{store_.engine(), *this, {}};
  Services services_{store_.engine(), pool_, {std::chrono::hours(1), 4 * kMiB}, site_};
  test::TemporaryDirectory spool_directory_;
  SpoolSpace spools_{spool_directory_.path(), Budget(16 * kMiB), Budget(kGiB), pool_};
  Budget requests_{kRequestBytesMax};
  const net::Resources resources_{spools_, requests_, kRequestBytesMax};
};

TestServer::TestServer() : instance_(std::make_unique<Instance>()) {}

TestServer::~TestServer() = default;

void TestServer::Tidy() {
  if (++inputs_ % kInputsPerStore != 0) return instance_->Await(instance_->PutBackSchemas());
  instance_.reset();
  instance_ = std::make_unique<Instance>();
}

std::string TestServer::Converse(Protocol protocol, std::string_view requests, size_t piece_bytes) {
  return instance_->Converse(protocol, requests, piece_bytes);
}

}  // namespace cellar::fuzz
