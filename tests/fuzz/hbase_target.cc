// The input plays an HBase cluster, and its variant picks what the gateway is asked to do. A step is the next reply:
// the header, the message, the cells and a tail of bytes. Its kind may have it sent without the frame's length.

#include <absl/strings/ascii.h>
#include <google/protobuf/io/coded_stream.h>

#include "base/bytes.h"
#include "base/executor.h"
#include "engine/hbase/cell_block.h"
#include "engine/hbase/hbase_engine.h"
#include "engine/hbase/token_family.h"
#include "hbase_rpc.pb.h"
#include "model/filter/parse.h"
#include "support/pieces.h"
#include "target.h"
#include "unplugged_loop.h"

namespace cellar::fuzz {
namespace {

namespace pb = hbase::pb;
using google::protobuf::MessageLite;

constexpr uint32_t kWithoutLength = 7;
constexpr Timestamp kCellTime = 1000;
const TableName kTable("", "t");

std::string Delimited(const std::string& bytes) {
  pb::ClusterId message;
  message.set_id(bytes);
  return message.SerializeAsString().substr(1);
}

template <typename Message>
Message TakeDelimited(std::string_view& bytes) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  int size = 0;
  std::string content;
  Message message;
  Require(in.ReadVarintSizeAsInt(&size) && in.ReadString(&content, size) && message.ParseFromString(content),
          "the gateway's request parses", bytes);
  bytes.remove_prefix(in.CurrentPosition());
  return message;
}

// Without a call id of its own, it answers the call.
std::string FrameOf(const Step& step, uint32_t call_id) {
  pb::ResponseHeader header;
  header.set_call_id(call_id);
  std::string frame = Delimited(header.SerializeAsString() + step.head()) + Delimited(step.body());
  for (const Step::Cell& cell : step.cells()) {
    hbase::AppendCell(frame, cell.row(), {cell.family(), cell.qualifier(), cell.timestamp(), cell.value()},
                      hbase::CellType::kPut, cell.has_ttl_ms() ? std::optional(cell.ttl_ms()) : std::nullopt);
  }
  frame += step.tail();
  return step.kind() == kWithoutLength ? step.tail() : BigEndian<uint32_t>(frame.size()) + frame;
}

Step ReplyOf(const MessageLite& message) {
  Step step;
  step.set_body(message.SerializeAsString());
  return step;
}

Step ExceptionOf(const std::string& java_class, const std::string& reason = "why") {
  pb::ResponseHeader header;
  header.mutable_exception()->set_name("org.apache.hadoop.hbase." + java_class);
  header.mutable_exception()->set_value(reason + "\n\tat");
  Step step;
  step.set_head(header.SerializeAsString());
  return step;
}

void AddCell(Step& step, const std::string& row, const Column& column, const std::string& value) {
  Step::Cell& cell = *step.add_cells();
  cell.set_row(row);
  cell.set_family(column.family);
  cell.set_qualifier(column.qualifier);
  cell.set_value(value);
  cell.set_timestamp(kCellTime);
}

int AddRow(Step& step, const std::string& row) {
  AddCell(step, row, hbase::FenceColumn(), BigEndian(kCellTime) + BigEndian(uint64_t{1}));
  AddCell(step, row, {"f", "n"}, BigEndian(int64_t{7}));
  AddCell(step, row, {"f", "q"}, "v");
  step.mutable_cells()->rbegin()->set_ttl_ms(kEndOfTime / 2);
  return 3;
}

// The table has one region, and the rows a and b. The second comes in pieces.
Step PlausibleScan(const pb::ScanRequest& request) {
  pb::ScanResponse response;
  const bool is_meta = request.region().name().starts_with("hbase:meta");
  const bool goes_on = !is_meta && request.has_scan();
  response.set_more(true);
  response.set_more_in_region(goes_on);
  response.set_scanner_id(1);
  response.add_is_piece(goes_on);
  Step step = ReplyOf(response);
  if (goes_on) {
    AddRow(step, "a");
    AddRow(step, "b");
  } else if (!is_meta) {
    AddCell(step, "b", {"g", "q"}, "v");
  } else if (request.scan().columns(0).family() == "table") {
    AddCell(step, "t", {"table", "state"}, {'\x08', '\0'});
  } else {
    pb::RegionInfo region;
    region.set_id(1);
    AddCell(step, "t,,1", {"info", "regioninfo"}, "PBUF" + region.SerializeAsString());
    AddCell(step, "t,,1", {"info", "server"}, "server.invalid:1");
  }
  return step;
}

Step PlausibleMulti(const pb::MultiRequest& request) {
  Step step;
  pb::MultiResponse response;
  for (const pb::MultiRequest::RegionAction& actions : request.region_actions()) {
    pb::MultiResponse::RegionOutcome& region = *response.add_region_outcomes();
    region.set_processed(true);
    for (const pb::MultiRequest::Action& action : actions.actions()) {
      pb::MultiResponse::Outcome& outcome = *region.add_outcomes();
      outcome.set_index(action.index());
      pb::Get get;
      pb::Mutation mutation;
      Require(get.ParseFromString(action.get()) && mutation.ParseFromString(action.mutation()), "an action parses");
      if (action.has_get()) outcome.mutable_result()->set_cells_in_block(AddRow(step, get.row()));
      if (action.has_get() || mutation.kind() > pb::Mutation::INCREMENT) continue;
      pb::Result::Cell& cell = *region.mutable_outcomes(0)->mutable_result()->add_cells();
      cell.set_row(mutation.row());
      cell.set_family("f");
      cell.set_qualifier("n");
      cell.set_timestamp(kCellTime);
      cell.set_value(BigEndian(int64_t{8}));
    }
  }
  step.set_body(response.SerializeAsString());
  return step;
}

pb::TableSchemas PlausibleSchemas() {
  pb::TableSchemas schemas;
  pb::TableSchema& schema = *schemas.add_schemas();
  schema.mutable_name()->set_name_space("default");
  schema.mutable_name()->set_qualifier("t");
  for (const std::string_view name : {hbase::kTokenFamily, std::string_view("f"), std::string_view("g")}) {
    schema.add_families()->set_name(std::string(name));
  }
  for (const auto& [name, value] : {std::pair("VERSIONS", "3"), {"TTL", "FOREVER"}, {"KEEP_DELETED_CELLS", "ttl"}}) {
    pb::Pair& pair = *schema.mutable_families(1)->add_attributes();
    pair.set_name(name);
    pair.set_value(value);
  }
  return schemas;
}

Step PlausibleReply(const std::string& method, std::string_view request) {
  if (method == "Scan") return PlausibleScan(TakeDelimited<pb::ScanRequest>(request));
  if (method == "Multi") return PlausibleMulti(TakeDelimited<pb::MultiRequest>(request));
  if (method == "GetTableDescriptors") return ReplyOf(PlausibleSchemas());
  pb::Holder holder;
  holder.mutable_server()->set_host("server.invalid");
  if (method == "GetActiveMaster" || method == "GetBootstrapNodes") return ReplyOf(holder);
  pb::MetaLocations meta;
  *meta.add_locations()->mutable_server() = holder.server();
  if (method == "GetMetaRegionLocations") return ReplyOf(meta);
  pb::ClusterId name;
  name.set_id("\n\x01n");
  if (method == "GetClusterId" || method == "ListNamespaceDescriptors") return ReplyOf(name);
  // As an id, and as the state of one that has finished.
  pb::Procedure procedure;
  procedure.set_id(2);
  return ReplyOf(procedure);
}

// The encoders of replies rely on the order of the calls.
struct CheckedSink final : RowSink {
  void BeginRow(std::string_view /*key*/) override { Require(!std::exchange(is_in_row, true), "rows do not nest"); }
  void AddCell(const CellView& cell) override {
    Require(is_in_row, "a cell is in a row");
    last_value = cell.value;
  }
  void EndRow(bool /*more*/) override { Require(std::exchange(is_in_row, false), "a row ends once"); }

  bool is_in_row = false;
  std::string last_value;
};

Selection Filtered(std::string_view filter) { return {.filter = ParseFilterLanguage(filter), .max_versions = 2}; }

void GetRows(Engine& engine, Selection chosen) {
  const auto selection = std::make_shared<const Selection>(std::move(chosen));
  CheckedSink sink;
  RunBlocking(engine.Read(kTable, std::array{Get{"a", selection}, Get{"b", selection, true}}, sink));
}

void ScanRows(Engine& engine, const Scan& scan) {
  const std::unique_ptr<Scanner> scanner = RunBlocking(engine.OpenScanner(kTable, scan));
  for (const int64_t count : {1, 1, 5}) {
    CheckedSink sink;
    RunBlocking(scanner->Fetch(count, sink));
    Require(!sink.is_in_row, "a fetch ends its row");
  }
}

void WriteRows(Engine& engine, const std::vector<RowWrite>& writes) {
  for (const WriteResult& result : RunBlocking(engine.Write(kTable, writes))) {
    if (result.failure) std::rethrow_exception(result.failure);
  }
}

void UseSchema(const TableSchema& schema) {
  std::ignore = std::pair(schema.read_only(), schema.durability());
  for (const FamilySchema& family : schema.families) std::ignore = family.retention();
}

const Change kPut{ChangeKind::kPut, {"f", "q"}, "new"};
const Change kIncrement{ChangeKind::kIncrement, {"f", "n"}, BigEndian(int64_t{1})};
constexpr std::string_view kGatewayFilter = "SKIP ValueFilter(!=,'regexstring:x') OR FirstKeyOnlyFilter()";

const std::vector<void (*)(Engine&)> kJobs = {
    [](Engine& engine) { GetRows(engine, {}); },
    [](Engine& engine) { GetRows(engine, Filtered(kGatewayFilter)); },
    [](Engine& engine) { ScanRows(engine, {.selection = {}, .piece_cells = 1}); },
    [](Engine& engine) { ScanRows(engine, {.range = {"a", "c"}, .reversed = true, .selection = {}, .row_limit = 2}); },
    [](Engine& engine) { ScanRows(engine, {.range = {"a", "c"}, .selection = Filtered(kGatewayFilter)}); },
    [](Engine& engine) { ScanRows(engine, {.selection = Filtered("DependentColumnFilter('f','n')")}); },
    [](Engine& engine) { WriteRows(engine, {{"a", {kPut}}, {"b", {kPut}, Condition{{"f", "q"}, {}, "v"}}}); },
    [](Engine& engine) { WriteRows(engine, {{"a", {kIncrement}}, {"a", {kIncrement}}, {"b", {kIncrement}}}); },
    [](Engine& engine) { WriteRows(engine, {{.row = "a", .changes = {kIncrement}, .token = Token::Parse("k", {})}}); },
    [](Engine& engine) { WriteRows(engine, {{"a", {{ChangeKind::kDeleteRow}, kPut, kIncrement}}}); },
    [](Engine& engine) { WriteRows(engine, {{"a", {{ChangeKind::kDeleteVersion, {"f", "q"}}, kPut}}}); },
    [](Engine& engine) {
      RunBlocking(engine.Update(kTable, {"a"}, [](const std::vector<Cell>& /*row*/) { return Decision{{kPut}}; }));
    },
    [](Engine& engine) {
      for (const TableInfo& table : RunBlocking(engine.ListTables())) UseSchema(table.schema);
      RunBlocking(engine.ListNamespaces());
    },
    [](Engine& engine) {
      RunBlocking(engine.FindTable(kTable));
      RunBlocking(engine.Compact(kTable, true));
    },
    [](Engine& engine) { RunBlocking(engine.AlterTable(kTable, Normalize)); },
    [](Engine& engine) {
      const auto replace = [](const std::vector<Cell>& /*row*/) {
        return Decision{{{ChangeKind::kDeleteColumn, kIncrement.column}, kPut}};
      };
      RunBlocking(engine.Update(TableName::Internal("t"), {"a"}, replace));
    }};

// For scanners to read ahead.
bool HasMemory(uint32_t variant) { return variant / kJobs.size() % 2 == 0; }

class HBaseTarget final : public Target {
 public:
  void Run(const Input& input) override {
    int next = 0;
    Do(input.variant(), [&](const std::string& /*method*/, std::string_view /*request*/) {
      return next < input.steps_size() ? input.steps(next++) : ExceptionOf("DoNotRetryIOException");
    });
  }

  std::vector<Input> Seeds() override {
    const std::array exceptions = {ExceptionOf("NotServingRegionException"), ExceptionOf("IOException"),
                                   ExceptionOf("DoNotRetryIOException", "a cell exceeds limit of 9"),
                                   ExceptionOf("Any", "Column family x does not exist in region t,,1")};
    std::vector<Input> seeds;
    for (uint32_t variant = 0; variant < 2 * kJobs.size(); ++variant) {
      Input seed;
      seed.set_variant(variant);
      const std::optional<Error> failure = Do(variant, [&](const std::string& method, std::string_view request) {
        return *seed.add_steps() = PlausibleReply(method, request);
      });
      if (failure && HasMemory(variant))
        Fail(fmt::format("job {} succeeds with plausible replies", variant), failure->what());
      seeds.push_back(seed);
      *seed.mutable_steps()->rbegin() = exceptions[variant % exceptions.size()];
      seeds.push_back(seed);
    }
    return seeds;
  }

 private:
  using Cluster = std::function<Step(const std::string& method, std::string_view request)>;

  static Answer AnswerCalls(const Cluster& cluster, std::string_view written) {
    constexpr size_t kPreambleBytes = 6;
    const auto take_frame = [&written] {
      const std::string_view frame = written.substr(sizeof(uint32_t), ReadBigEndian<uint32_t>(written));
      written.remove_prefix(sizeof(uint32_t) + frame.size());
      return frame;
    };
    if (written.starts_with("HBas")) {
      written.remove_prefix(kPreambleBytes);
      take_frame();
    }
    Answer answer;
    while (!written.empty()) {
      std::string_view request = take_frame();
      const auto header = TakeDelimited<pb::RequestHeader>(request);
      const Step step = cluster(header.method(), request);
      answer.bytes += FrameOf(step, header.call_id());
      // The call might wait for ever.
      pb::ResponseHeader sent;
      answer.hangs_up |= step.kind() == kWithoutLength || !sent.ParseFromString(step.head()) || sent.has_call_id();
    }
    return answer;
  }

  // Any Error will do, but no other exception.
  std::optional<Error> Do(uint32_t variant, const Cluster& cluster) {
    unplugged_server = std::bind_front(AnswerCalls, std::cref(cluster));
    const hbase::Options options{.url = std::vector{net::Address{"server.invalid", 1}},
                                 .timeout = std::chrono::hours(1),
                                 .read_ahead_bytes = HasMemory(variant) ? kMiB : 0,
                                 .held_row_bytes_max = kMiB};
    try {
      kJobs[variant % kJobs.size()](*hbase::Connect(options, pool_));
    } catch (const Error& error) {
      const std::string message = error.what() + error.for_log();
      Require(std::ranges::none_of(message, absl::ascii_iscntrl), "a message is one plain line", message);
      return error;
    }
    return std::nullopt;
  }

  ThreadPool pool_{1, "fuzz-pool"};
};

}  // namespace

std::unique_ptr<Target> NewHBaseTarget() { return std::make_unique<HBaseTarget>(); }

}  // namespace cellar::fuzz
