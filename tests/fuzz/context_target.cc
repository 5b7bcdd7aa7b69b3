// A step is a write with a context. Its kind picks the key, its body is the update, and its head is the clock inside
// the context, whose checksum no mutation would hit. A tail is sent as the context instead. An odd variant has a peer.

#include "base/hash.h"
#include "crdt/codec.h"
#include "target.h"
#include "test_site.h"

namespace cellar::fuzz {
namespace {

std::string ContextOf(const Step& step, const KeyName& key) {
  if (!step.tail().empty()) return step.tail();
  const std::string context = BigEndian(StableHash(RowOf(key))) + step.head();
  return context + BigEndian(static_cast<uint32_t>(StableHash(context)));
}

// No context may reach into the future of the site that takes it.
void CheckNextWriteShows(TestSite& site, const KeyName& key) {
  static const std::map<std::string, std::string> kWrites = {
      {"sets", R"({"add":"new"})"},
      {"maps", R"({"update":{"m_map":{"update":{"s_set":{"add":"new"}}}}})"},
      {"registers", R"({"assign":"new"})"},
      {"siblings", "new"},
      {"default", "new"}};
  const auto write = kWrites.find(key.bucket.type);
  if (write == kWrites.end()) return;
  site.Write(key, write->second);
  const std::string value = site.Read(key).text;
  Require(value.find("[new]") != std::string::npos, "a later write shows", value);
}

class ContextTarget final : public Target {
 public:
  void Run(const Input& input) override {
    test::Timeline timeline(1);
    TestSite site(timeline, PlaceOf(input));
    for (const Step& step : input.steps()) {
      const KeyName& key = KeyOf(step);
      const std::string context = ContextOf(step, key);
      MayBeRefused("a bad context is the client's mistake", [&] {
        site.Write(key, step.body(), context);
        const crdt::Clock clock = crdt::DecodeContext(RowOf(key), context);
        Require(crdt::DecodeContext("", crdt::EncodeContext("", clock)) == clock, "a context reads back", context);
      });
      if (const std::string given = site.Read(key).context; !given.empty()) crdt::DecodeContext(RowOf(key), given);
    }
    if (input.steps().empty()) return;
    MayBeRefused("a key takes a write", [&] { CheckNextWriteShows(site, KeyOf(input.steps(0))); });
  }

  std::vector<Input> Seeds() override {
    std::vector<Input> seeds;
    for (uint32_t number = 0; number < 2 * UsualKeys().size(); ++number) {
      Input seed;
      seed.set_variant(number % 2);
      Step& step = *seed.add_steps();
      step.set_kind(number / 2);
      test::Timeline timeline(1);
      // Its peer has seen more.
      TestSite site(timeline, number % 2 == 0 ? history_.lone : history_.theirs);
      const std::string context = site.Read(KeyOf(step)).context;
      if (!context.empty()) step.set_head(crdt::EncodeClock(crdt::DecodeContext(RowOf(KeyOf(step)), context)));
      for (const std::string& update : UsualKeys()[number / 2].updates) {
        step.set_body(update);
        seeds.push_back(seed);
      }
      step.set_tail(context);
      step.clear_body();
      seeds.push_back(seed);
    }
    return seeds;
  }

 private:
  static const KeyName& KeyOf(const Step& step) { return UsualKeys()[step.kind() % UsualKeys().size()].name; }
  [[nodiscard]] const test::Place& PlaceOf(const Input& input) const {
    return input.variant() % 2 == 0 ? history_.lone : history_.ours;
  }

  History history_;
};

}  // namespace

std::unique_ptr<Target> NewContextTarget() { return std::make_unique<ContextTarget>(); }

}  // namespace cellar::fuzz
