// The order of an object's members matters here, and a name may repeat. simdjson keeps both; Boost.JSON does not.

#include "protocol/riak_http/operation_json.h"

#include <simdjson.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/scalars.h"

namespace cellar::riak_http {
namespace {

using crdt::Kind;
using crdt::Operation;
using Element = simdjson::dom::element;
using Object = simdjson::dom::object;

// Where an operation stands, which decides the forms that it may take.
struct Place {
  enum class Form : uint8_t { kTop, kSuffixed, kGrouped };

  Form form = Form::kTop;
  size_t depth = 1;
};

[[noreturn]] void ThrowExpected(std::string_view what, std::string_view expected) {
  throw Error(Code::kInvalidArgument, "{} must be {}", what, expected);
}

template <typename Value>
Value As(const Element& element, std::string_view what, std::string_view expected) {
  Value value{};
  if (element.get(value) != simdjson::SUCCESS) ThrowExpected(what, expected);
  return value;
}

void ForEachMember(const Element& element, const Place& place, std::string_view what, std::string_view expected,
                   absl::FunctionRef<bool(std::string_view, const Element&)> take) {
  for (const auto [name, value] : As<Object>(element, what, expected)) {
    if (place.form == Place::Form::kTop && name == "context") continue;
    if (!take(name, value))
      throw Error(Code::kInvalidArgument, "{} cannot have {}; it must be {}", what, Quoted(name), expected);
  }
}

// For an operation that is one value, or an object with one member whose name is among `names`.
std::pair<std::string_view, Element> OnlyMember(const Element& element, const Place& place, std::string_view what,
                                                std::string_view expected,
                                                std::initializer_list<std::string_view> names) {
  if (!element.is_object()) return {{}, element};
  std::pair<std::string_view, Element> only;
  ForEachMember(element, place, what, expected, [&](std::string_view name, const Element& value) {
    return std::exchange(only, {name, value}).first.empty() && std::ranges::count(names, name) != 0;
  });
  if (only.first.empty()) ThrowExpected(what, expected);
  return only;
}

// One value may stand in place of a list.
void ForEachItem(const Element& element, absl::FunctionRef<void(const Element&)> take) {
  simdjson::dom::array items;
  if (element.get(items) != simdjson::SUCCESS) {
    take(element);
    return;
  }
  for (const Element item : items) take(item);
}

void ReadCounter(const Element& element, const Place& place, Operation& counter) {
  constexpr std::string_view kWhat = "a counter's update";
  constexpr std::string_view kExpected = R"(a whole number N, {"increment":N} or {"decrement":N})";
  auto [name, value] = OnlyMember(element, place, kWhat, kExpected, {"increment", "decrement"});
  if (name.empty() && value.get(name) == simdjson::SUCCESS) {
    if (name != "increment" && name != "decrement") ThrowExpected(kWhat, kExpected);
    counter.amount = 1;
  } else if (value.is_uint64()) {
    counter.amount = As<uint64_t>(value, kWhat, kExpected);
  } else {
    counter.amount = As<int64_t>(value, kWhat, kExpected);
  }
  if (name == "decrement") counter.amount = -counter.amount;
}

void ReadRegister(const Element& element, const Place& place, Operation& assignment) {
  constexpr std::string_view kWhat = "a register's update";
  constexpr std::string_view kExpected = R"(a string or {"assign":STRING})";
  assignment.value =
      As<std::string_view>(OnlyMember(element, place, kWhat, kExpected, {"assign"}).second, kWhat, kExpected);
  assignment.conditional = place.form == Place::Form::kGrouped;
}

void ReadFlag(const Element& element, const Place& place, Operation& flag) {
  constexpr std::string_view kWhat = "a flag's update";
  const bool is_riaks = place.form == Place::Form::kSuffixed;
  const std::string_view expected = is_riaks ? R"("enable" or "disable")" : R"({"enable":true} or {"disable":true})";
  auto [name, value] = OnlyMember(element, place, kWhat, expected, {"enable", "disable"});
  if (name.empty()) {
    name = As<std::string_view>(value, kWhat, expected);
  } else if (is_riaks || !As<bool>(value, kWhat, expected)) {
    ThrowExpected(kWhat, expected);
  }
  if (name != "enable" && name != "disable") ThrowExpected(kWhat, expected);
  flag.enable = name == "enable";
}

void ReadMembers(const Element& element, const Place& place, Operation& set) {
  const auto take = [&](std::string_view name, const Element& value) {
    const auto add = [&](const Element& member) {
      set.members.push_back(
          {std::string(As<std::string_view>(member, "a member", "a string")), name.starts_with("remove")});
    };
    if (name == "add" || name == "remove") {
      add(value);
    } else if (name == "add_all" || name == "remove_all") {
      for (const Element member : As<simdjson::dom::array>(value, name, "a list of strings")) add(member);
    } else if (name == "update") {
      ForEachItem(value, [&](const Element& inner) { ReadMembers(inner, {Place::Form::kSuffixed}, set); });
    } else {
      return false;
    }
    return true;
  };
  ForEachMember(element, place, "a set's update", "an object with any of add, add_all, remove and remove_all", take);
}

crdt::Field SuffixedField(std::string_view text) {
  const size_t cut = text.rfind('_');
  const std::optional<Kind> kind = cut == std::string_view::npos ? std::nullopt : crdt::KindNamed(text.substr(cut + 1));
  if (!kind) ThrowExpected("the field name " + Quoted(text), "followed by _counter, _set, _register, _flag or _map");
  return {std::string(text.substr(0, cut)), *kind};
}

// Such as "counters".
std::optional<Kind> KindOfGroup(std::string_view name) {
  return name.ends_with('s') ? crdt::KindNamed(name.substr(0, name.size() - 1)) : std::nullopt;
}

void ReadOperation(const Element& element, const Place& place, Operation& operation);

// `name` is a field's with its suffix, or a group's.
void ReadFieldUpdates(std::string_view name, const Element& value, size_t depth, Operation& map) {
  const auto read = [&](crdt::Field field, const Element& update, Place::Form form) {
    ReadOperation(update, {form, depth + 1}, map.updates.emplace_back(field.kind, std::move(field.name)));
  };
  if (const std::optional<Kind> kind = KindOfGroup(name)) {
    for (const auto [field, update] : As<Object>(value, name, "an object of fields and their updates")) {
      read({std::string(field), *kind}, update, Place::Form::kGrouped);
    }
  } else {
    read(SuffixedField(name), value, Place::Form::kSuffixed);
  }
}

void ReadFieldRemoves(const Element& element, Operation& map) {
  const auto name_in = [](const Element& item) { return As<std::string_view>(item, "a field to remove", "a string"); };
  Object groups;
  if (element.get(groups) != simdjson::SUCCESS) {
    ForEachItem(element, [&](const Element& item) { map.removes.push_back(SuffixedField(name_in(item))); });
    return;
  }
  for (const auto [group, names] : groups) {
    const std::optional<Kind> kind = KindOfGroup(group);
    if (!kind) ThrowExpected("the group " + Quoted(group), "counters, sets, registers, flags or maps");
    ForEachItem(names, [&](const Element& item) { map.removes.push_back({std::string(name_in(item)), *kind}); });
  }
}

void ReadMap(const Element& element, const Place& place, Operation& map) {
  crdt::ValidateMapDepth(place.depth);
  const auto take = [&](std::string_view name, const Element& value) {
    if (name == "update") {
      for (const auto [field, update] : As<Object>(value, "update", "an object of fields, or of groups of fields")) {
        ReadFieldUpdates(field, update, place.depth, map);
      }
    } else if (name == "remove") {
      ReadFieldRemoves(value, map);
    } else if (place.form == Place::Form::kGrouped && KindOfGroup(name)) {
      ReadFieldUpdates(name, value, place.depth, map);
    } else {
      return false;
    }
    return true;
  };
  ForEachMember(element, place, "a map's update", "an object with update, remove or both", take);
}

void ReadOperation(const Element& element, const Place& place, Operation& operation) {
  switch (operation.kind) {
    case Kind::kCounter:
      return ReadCounter(element, place, operation);
    case Kind::kRegister:
      return ReadRegister(element, place, operation);
    case Kind::kFlag:
      return ReadFlag(element, place, operation);
    case Kind::kMap:
      return ReadMap(element, place, operation);
    case Kind::kSet:
    case Kind::kGrowOnlySet:
    case Kind::kHyperLogLog:
      return ReadMembers(element, place, operation);
  }
}

std::optional<std::string> ContextIn(const Element& root) {
  std::optional<std::string> context;
  Object members;
  if (root.get(members) != simdjson::SUCCESS) return context;
  for (const auto [name, value] : members) {
    if (name != "context") continue;
    if (context) ThrowExpected("the context", "given only once");
    context = ParseBase64("the context", As<std::string_view>(value, "the context", "a string, as a read returned it"));
  }
  return context;
}

DataTypes::Request Parse(simdjson::dom::parser& parser, Kind kind, std::string_view json) {
  Element root;
  const simdjson::error_code failure = parser.parse(json.data(), json.size()).get(root);
  if (failure == simdjson::MEMALLOC) {
    throw Error(Code::kUnavailable, "the system refused the memory to parse a body of {} bytes", json.size());
  }
  if (failure == simdjson::NUMBER_ERROR) ThrowExpected("a number in the body", "valid JSON, and within 64 bits");
  if (failure == simdjson::DEPTH_ERROR) crdt::ValidateMapDepth(parser.max_depth());
  if (failure != simdjson::SUCCESS) {
    throw Error(Code::kInvalidArgument, "the body is not JSON: {}", simdjson::error_message(failure));
  }
  DataTypes::Request request{{kind}, ContextIn(root)};
  ReadOperation(root, {}, request.operation);
  return request;
}

}  // namespace

DataTypes::Request ParseUpdate(Kind kind, std::string_view json) {
  // An empty body may have a null pointer, which simdjson would pass to memcpy.
  json = json.empty() ? "" : WithoutByteOrderMark(json);
  // A parser keeps its buffers, which saves most of the cost of a small body.
  thread_local simdjson::dom::parser kept;
  if (json.size() <= 16 * kKiB) return Parse(kept, kind, json);
  simdjson::dom::parser own;
  return Parse(own, kind, json);
}

}  // namespace cellar::riak_http
