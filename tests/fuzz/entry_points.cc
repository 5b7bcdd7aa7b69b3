// usage: cellar_fuzz --target=NAME [--seeds-to=FOLDER] ARGUMENT...
// libFuzzer leaves alone what starts with two dashes.

#include "entry_points.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <spdlog/sinks/sink.h>
#include <spdlog/spdlog.h>

#include <fstream>
#include <map>
#include <span>

#include "mutator.h"
#include "target.h"

namespace cellar::fuzz {
namespace {

// Never destroyed: libFuzzer ends by exit(), when the thread's own variables have already gone.
Target* target = nullptr;

Target* NewTarget(std::string_view name) {
  const std::map<std::string_view, std::unique_ptr<Target> (*)()> makers = {
      {"thrift", NewThriftTarget},  {"rest", NewRestTarget},     {"riak_http", NewRiakHttpTarget},
      {"riak_pb", NewRiakPbTarget}, {"filter", NewFilterTarget}, {"context", NewContextTarget},
      {"peer", NewPeerTarget},      {"hbase", NewHBaseTarget},   {"import", NewImportTarget}};
  Require(makers.contains(name), "--target names a target", name);
  return makers.at(name)().release();
}

std::string_view OptionIn(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

std::string BytesAt(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

}  // namespace

void Fail(std::string_view promise, std::string_view evidence) {
  constexpr size_t kShownBytes = 4000;
  fmt::print(stderr, "BROKEN: {}\n{}\n", promise, absl::CEscape(std::string(evidence.substr(0, kShownBytes))));
  std::abort();
}

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  spdlog::set_level(spdlog::level::off);
  spdlog::default_logger()->sinks().front()->set_level(spdlog::level::off);
  google::protobuf::SetLogHandler(nullptr);
  const std::span arguments(*argv, *argc);
  target = NewTarget(OptionIn(arguments, "--target="));
  if (const std::string_view folder = OptionIn(arguments, "--seeds-to="); !folder.empty()) {
    for (int number = 0; const Input& seed : target->Seeds()) {
      std::ofstream(fmt::format("{}/own-{}", folder, number++), std::ios::binary) << seed.SerializeAsString();
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr int kNotForTheCorpus = -1;
  Input input;
  if (!input.ParseFromString(BytesAt(data, size))) return kNotForTheCorpus;
  target->Run(input);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t size_max, unsigned seed) {
  const std::string mutated = Mutated(BytesAt(data, size), seed);
  return mutated.size() > size_max ? size : mutated.copy(reinterpret_cast<char*>(data), size_max);
}

// The first steps of one input, and then the last of the other.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* one, size_t one_size, const uint8_t* other,
                                            size_t other_size, uint8_t* out, size_t size_max, unsigned seed) {
  Input first;
  Input second;
  if (!first.ParseFromString(BytesAt(one, one_size)) || !second.ParseFromString(BytesAt(other, other_size))) return 0;
  const int dropped = static_cast<int>((seed >> 16) % (first.steps_size() + 1));
  first.mutable_steps()->DeleteSubrange(first.steps_size() - dropped, dropped);
  first.mutable_steps()->Add(second.steps().begin() + (seed % (second.steps_size() + 1)), second.steps().end());
  const std::string joined = first.SerializeAsString();
  return joined.size() > size_max ? 0 : joined.copy(reinterpret_cast<char*>(out), size_max);
}

}  // namespace cellar::fuzz
