#include "support/lanes.h"

#include <algorithm>
#include <stdexcept>

#include "service/internal_tables.h"
#include "support/pieces.h"

namespace cellar::test {
namespace {

using crdt::Kind;
using crdt::Operation;
using Random = Lane::Random;
using State = Lane::State;
using Step = Lane::Step;

const TableName kRows{"", "rows"};

size_t Below(Random& random, size_t bound) { return random() % bound; }
bool OneIn(Random& random, size_t times) { return Below(random, times) == 0; }

void Require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

std::string Noise(Random& random, size_t bytes) {
  std::string noise;
  while (noise.size() < bytes) noise += BigEndian(random());
  return noise;
}

std::optional<Token> MaybeToken(Random& random) {
  if (OneIn(random, 2)) return std::nullopt;
  const std::string id = fmt::format("{:032x}", random());
  return Token::Parse(OneIn(random, 2) ? id : fmt::format("t1.{}.{}", SystemTime(), id), {});
}

TableSchema SchemaOf(const TableName& name, std::vector<FamilySchema> families) {
  TableSchema schema{name, std::move(families)};
  Normalize(schema);
  return schema;
}

WriteResult Write(Node& node, const TableName& table, const RowWrite& write) {
  WriteResult result = std::move(RunBlocking(node.engine.Write(table, std::span(&write, 1))).at(0));
  if (result.failure) std::rethrow_exception(result.failure);
  return result;
}

State ReadRow(Node& node, const TableName& table, const std::string& row, bool by_scan) {
  PieceSink sink;
  if (by_scan) {
    const std::unique_ptr<Scanner> scanner =
        RunBlocking(node.engine.OpenScanner(table, {.range = {row, row + '\0'}, .selection = {}}));
    RunBlocking(scanner->Fetch(1, sink));
  } else {
    const Get get{row, std::make_shared<Selection>()};
    RunBlocking(node.engine.Read(table, std::span(&get, 1), sink));
  }
  State state;
  for (const Piece& piece : sink.pieces) {
    for (const Cell& cell : piece.cells) state[cell.column.qualifier] = cell.value;
  }
  return state;
}

void AddSomeChange(RowWrite& write, State& state, size_t columns, Random& random) {
  const std::string column = fmt::format("c{:03}", Below(random, columns));
  const size_t kind = Below(random, 40);
  if (kind == 0) {
    write.changes.push_back({ChangeKind::kDeleteRow});
    state.clear();
  } else if (kind < 8) {
    write.changes.push_back({ChangeKind::kDeleteColumn, {"f", column}});
    state.erase(column);
  } else {
    state[column] = Noise(random, kind == 8 && columns > 10 ? 9000 : Below(random, 200));
    write.changes.push_back({ChangeKind::kPut, {"f", column}, state[column]});
  }
}

void AddAccumulations(RowWrite& write, State& state, Random& random) {
  const Change increment{ChangeKind::kIncrement, {"f", "count"}, BigEndian(Below(random, 1000))};
  state["count"] = Incremented(increment.column, state.try_emplace("count", 8, '\0').first->second, increment.value);
  const Change append{ChangeKind::kAppend, {"f", "trail"}, Noise(random, 1)};
  state["trail"] += append.value;
  write.changes.insert(write.changes.end(), {increment, append});
}

Condition AtStep(const State& state) {
  return {{"f", "step"}, CompareOp::kEqual, state.contains("step") ? state.at("step") : ""};
}

// A row of many columns has many pages, of which each write changes several.
Lane RowLane(const std::string& row, size_t columns, bool skips_syncs) {
  Lane lane{.name = row};
  lane.next = [=](int64_t number, State state, Random& random) {
    RowWrite write{.row = row, .token = MaybeToken(random)};
    if (OneIn(random, 3)) write.condition = AtStep(state);
    if (skips_syncs && !OneIn(random, 4)) write.durability = Durability::kAsync;
    for (size_t left = Below(random, 3 + (columns / 8)); left > 0; --left) AddSomeChange(write, state, columns, random);
    if (OneIn(random, 2)) AddAccumulations(write, state, random);
    state["step"] = std::to_string(number);
    write.changes.push_back({ChangeKind::kPut, {"f", "step"}, state["step"]});
    const auto send = [write, state, first = std::make_shared<std::optional<std::vector<Cell>>>()](Node& node) {
      const WriteResult result = Write(node, kRows, write);
      Require(result.applied, "a condition failed");
      for (const Cell& cell : result.cells) Require(cell.value == state.at(cell.column.qualifier), "a wrong answer");
      Require(!result.replayed || !*first || result.cells == **first, "a token got another answer than at first");
      *first = result.cells;
    };
    return Step{std::move(state), send, write.durability != Durability::kAsync, write.token.has_value()};
  };
  lane.read = [row](Node& node, Random& random) { return ReadRow(node, kRows, row, OneIn(random, 2)); };
  lane.test = [row](Node& node, const State& state) {
    return Write(node, kRows, {row, {}, AtStep(state), Durability::kAsync}).applied;
  };
  return lane;
}

// Names a scalar by its field, and a member by its field and itself.
struct StateOfValue final : ValueStream {
  void Counter(crdt::Total total) override { state[field] = fmt::format("{}", total); }
  void Register(std::string_view value) override { state[field] = value; }
  void Flag(bool enabled) override { state[field] = enabled ? "on" : "off"; }
  void Estimate(uint64_t members) override { state[field] = std::to_string(members); }
  void Member(std::string_view member) override { state[field + '/' + std::string(member)]; }
  void BeginField(std::string_view name, Kind /*kind*/) override { field = name; }
  void EndField(Kind /*kind*/) override { field.clear(); }
  Task<bool> Drain() override { co_return true; }

  std::string field;
  State state;
};

Operation SomeOperation(Kind kind, const std::string& field, State& state, Random& random) {
  Operation operation{kind, field};
  if (kind == Kind::kCounter) {
    operation.amount = 1 + Below(random, 1000);
    state[field] = fmt::format("{}", std::stoll(state.try_emplace(field, "0").first->second) + operation.amount);
  } else if (kind == Kind::kRegister) {
    state[field] = operation.value = std::to_string(random());
  } else if (kind == Kind::kFlag) {
    operation.enable = state[field] != "on";
    state[field] = operation.enable ? "on" : "off";
  } else if (kind == Kind::kHyperLogLog) {
    // Its estimate is exact for so few.
    const int members = std::min(std::stoi(state.try_emplace(field, "0").first->second) + 1, 10);
    operation.members = {{std::to_string(members)}};
    state[field] = std::to_string(members);
  } else if (kind == Kind::kMap) {
    if (OneIn(random, 8) && std::erase_if(state, [](const auto& each) { return each.first.starts_with("set/"); }) > 0) {
      operation.removes.push_back({"set", Kind::kSet});
    }
    for (const Kind inner : {Kind::kCounter, Kind::kRegister, Kind::kSet}) {
      operation.updates.push_back(SomeOperation(inner, std::string(NameOf(inner)), state, random));
    }
  } else {
    for (int i = 0; i < 20; ++i) {
      const std::string member = fmt::format("{:020}", (Below(random, 15) * 20) + i);
      const std::string name = fmt::format("{}/{}", field, member);
      const bool removes = kind == Kind::kSet && state.erase(name) > 0;
      if (!removes) state[name];
      operation.members.push_back({member, removes});
    }
  }
  return operation;
}

Step Deletion(const KeyName& key, const BucketProps& props, Random& random) {
  const Objects::Write write{.token = MaybeToken(random)};
  const auto send = [=](Node& node) {
    Require(RunBlocking(node.objects.Delete(key, props, write)) == Verdict::kDone, "a delete found nothing");
  };
  return {.send = send, .has_token = write.token.has_value()};
}

Lane DataTypeLane(Kind kind) {
  const KeyName key{{std::string(NameOf(kind)), "b"}, "k"};
  const BucketProps props{.allow_mult = true, .datatype = kind, .hll_precision = 14};
  const DataTypes::Target target = DataTypes::Locate(key, props, true);
  Lane lane{.name = key.bucket.type};
  lane.next = [=](int64_t /*number*/, State state, Random& random) {
    if (!state.empty() && OneIn(random, 12)) return Deletion(key, props, random);
    const DataTypes::Request request{SomeOperation(kind, "", state, random), {}, MaybeToken(random)};
    const auto send = [target, request, state](Node& node) {
      const DataTypes::Outcome outcome = RunBlocking(node.types.Update(target, request));
      if (!crdt::IsScalar(target.kind)) return;
      StateOfValue answer;
      RunBlocking(node.types.FetchAfter(target, request, outcome, answer));
      Require(answer.state == state, "a wrong answer");
    };
    return Step{std::move(state), send, true, request.token.has_value()};
  };
  lane.read = [target](Node& node, Random& /*random*/) {
    StateOfValue value;
    RunBlocking(node.types.Fetch(target, value));
    return value.state;
  };
  return lane;
}

// Each sibling has an index term of its own, which names it in the state.
Lane ObjectLane(const std::string& bucket, bool keeps_siblings) {
  const KeyName key{{.name = bucket}, "k"};
  const BucketProps props{.allow_mult = keeps_siblings, .keeps_siblings = keeps_siblings};
  Lane lane{.name = bucket};
  lane.next = [=](int64_t number, State state, Random& random) {
    if (state.size() > Below(random, 8)) return Deletion(key, props, random);
    if (!keeps_siblings) state.clear();
    const std::string term = std::to_string(number);
    const std::string value = state[term] = Noise(random, 1 + Below(random, 6000));
    const Objects::Write write{.token = MaybeToken(random)};
    const auto send = [=](Node& node) {
      Lease memory(node.budget);
      RunBlocking(
          node.objects.Put(key, props, write, {.terms = {{"t_bin", term}}}, value, Objects::Detail::kNothing, memory));
    };
    return Step{std::move(state), send, true, write.token.has_value()};
  };
  lane.read = [=](Node& node, Random& /*random*/) {
    Lease memory(node.budget);
    const std::optional<Object> object = RunBlocking(node.objects.Get(key, props, Objects::Detail::kValues, memory));
    State state;
    for (const Sibling& sibling : object.value_or(Object()).siblings) {
      state[sibling.metadata.terms.at(0).term] = sibling.value;
    }
    return state;
  };
  lane.cross_check = [=](Node& node, const State& state) {
    const IndexQuery query{"t_bin", "0", "a"};
    const std::unique_ptr<Listing> listing = node.indexes.Query(key.bucket, props, query);
    std::vector<std::string> terms;
    const auto take = [&terms](std::string_view /*key*/, std::string_view term) { terms.emplace_back(term); };
    Lease memory(node.budget);
    for (bool more = true; more;) more = RunBlocking(listing->Next(memory, take));
    Require(std::ranges::equal(terms, state, {}, {}, &State::value_type::first), "the index differs from the object");
  };
  return lane;
}

// A table's whole life, over and over.
std::vector<Step> LifeOf(const TableName& table, const NamespaceSchema& space) {
  const auto fill = [table](Node& node) {
    Write(node, table, {"r", {{ChangeKind::kPut, {"f", "in f"}, "1"}, {ChangeKind::kPut, {"g", "in g"}, "2"}}});
  };
  const auto create = [table](Node& node) { RunBlocking(node.engine.CreateTable(SchemaOf(table, {{"f"}}), {"m"})); };
  const auto alter = [table](const std::vector<FamilySchema>& families) {
    return [=](Node& node) {
      RunBlocking(node.engine.AlterTable(table, [&](TableSchema& schema) { schema = SchemaOf(table, families); }));
    };
  };
  const auto disable = [table](Node& node) { RunBlocking(node.engine.SetEnabled(table, false)); };
  const State::value_type named{"namespace", ""};
  const State::value_type one{"families", "f"};
  const State::value_type two{"families", "fg"};
  const State::value_type off{"disabled", ""};
  const State::value_type in_f{"in f", "1"};
  const State::value_type in_g{"in g", "2"};
  return {
      {{named}, [space](Node& node) { RunBlocking(node.engine.CreateNamespace(space)); }},
      {{named, one}, create},
      {{named, two}, alter({{"f"}, {"g"}})},
      {{named, two, in_f, in_g}, fill},
      {{named, one, in_f}, alter({{"f"}})},
      {{named, two, in_f}, alter({{"f"}, {"g"}})},
      {{named, two, off}, disable},
      {{named, two}, [table](Node& node) { RunBlocking(node.engine.TruncateTable(table, true)); }},
      {{named, two, in_f, in_g}, fill},
      {{named, two, off}, disable},
      {{named}, [table](Node& node) { RunBlocking(node.engine.DropTable(table)); }},
      {{}, [space](Node& node) { RunBlocking(node.engine.DropNamespace(space.name)); }},
  };
}

Lane SchemaLane() {
  const NamespaceSchema space{"space"};
  const TableName table{space.name, "t"};
  Lane lane{.name = "schema", .is_read_atomically = false};
  lane.next = [life = LifeOf(table, space)](int64_t number, const State& /*before*/, Random& /*random*/) {
    return life.at((number - 1) % life.size());
  };
  lane.read = [=](Node& node, Random& /*random*/) {
    const std::optional<TableInfo> info = RunBlocking(node.engine.FindTable(table));
    State state = info && info->enabled ? ReadRow(node, table, "r", true) : State();
    for (const NamespaceSchema& each : RunBlocking(node.engine.ListNamespaces())) {
      if (each.name == space.name) state["namespace"];
    }
    if (!info) return state;
    if (!info->enabled) state["disabled"];
    for (const FamilySchema& family : info->schema.families) state["families"] += family.name;
    return state;
  };
  return lane;
}

}  // namespace

Node::Node(const embedded::Options& options, ThreadPool& pool)
    : engine(options, pool), types(keys, sweeper, stats, pool) {
  RunBlocking(keys.Start());
  RunBlocking(entries.Start());
  RunBlocking(EnsureInternalTable(engine, kRows, {"f"}, {}));
}

std::vector<Lane> AllLanes() {
  std::vector<Lane> lanes = {RowLane("small", 5, false),
                             RowLane("wide", 200, false),
                             RowLane("small, unsynced", 5, true),
                             RowLane("wide, unsynced", 200, true),
                             ObjectLane("object", false),
                             ObjectLane("siblings", true),
                             SchemaLane()};
  for (const Kind kind :
       {Kind::kCounter, Kind::kFlag, Kind::kGrowOnlySet, Kind::kHyperLogLog, Kind::kMap, Kind::kRegister, Kind::kSet}) {
    lanes.push_back(DataTypeLane(kind));
  }
  return lanes;
}

}  // namespace cellar::test
