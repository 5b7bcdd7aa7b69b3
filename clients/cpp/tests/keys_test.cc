#include "cellar/keys.h"

#include <gtest/gtest.h>

#include <bit>
#include <boost/property_tree/json_parser.hpp>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>

#include "cellar/values.h"

namespace cellar {
namespace {

using Json = boost::property_tree::ptree;
using Texts = std::vector<std::string>;

std::vector<Json> Items(const Json& parent, const std::string& name) {
  std::vector<Json> items;
  for (const auto& [unnamed, item] : parent.get_child(name)) items.push_back(item);
  return items;
}

std::vector<Json> Vectors(const std::string& section) {
  Json all;
  boost::property_tree::read_json(KEY_VECTORS, all);
  std::vector<Json> items = Items(all, section);
  EXPECT_FALSE(items.empty());
  return items;
}

std::string FromHex(const std::string& hex) {
  std::string bytes;
  for (size_t i = 0; i < hex.size(); i += 2) bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

std::string Bytes(const Json& parent, const std::string& name) { return FromHex(parent.get<std::string>(name)); }

void Parse(const std::string& text, int64_t& part) { part = std::stoll(text); }
void Parse(const std::string& text, uint64_t& part) { part = std::stoull(text); }
void Parse(const std::string& text, double& part) { part = std::strtod(text.c_str(), nullptr); }
void Parse(const std::string& text, std::string& part) { part = text; }

template <typename Format>
typename Format::Tuple PartsOf(const Json& typed, const Json& entry) {
  const std::vector<Json> types = Items(typed, "types");
  const std::vector<Json> given = Items(entry, "parts");
  Texts texts;
  for (size_t i = 0; i < given.size(); ++i) {
    texts.push_back(types.at(i).data() == "bytes" ? FromHex(given[i].data()) : given[i].data());
  }
  typename Format::Tuple parts;
  [[maybe_unused]] size_t next = 0;
  std::apply([&](auto&... part) { (Parse(texts.at(next++), part), ...); }, parts);
  return parts;
}

// Calls `check` with the KeyFormat that a vector's types name.
void WithFormat(const Json& typed, const auto& check) {
  std::string types;
  for (const Json& type : Items(typed, "types")) types += (type.data() == "bytes" ? "string" : type.data()) + ";";
  SCOPED_TRACE(types);
  if (types.empty()) return check(KeyFormat<>());
  if (types == "uint64;") return check(KeyFormat<uint64_t>());
  if (types == "int64;") return check(KeyFormat<int64_t>());
  if (types == "double;") return check(KeyFormat<double>());
  if (types == "string;") return check(KeyFormat<std::string>());
  if (types == "string;int64;") return check(KeyFormat<std::string, int64_t>());
  if (types == "string;string;") return check(KeyFormat<std::string, std::string>());
  if (types == "uint64;double;string;") return check(KeyFormat<uint64_t, double, std::string>());
  FAIL() << "add this format";
}

TEST(KeyVectors, EncodeDecodeAndAscend) {
  for (const Json& group : Vectors("ascending")) {
    WithFormat(group, [&]<typename Format>(Format /*format*/) {
      std::string previous;
      for (const Json& entry : Items(group, "keys")) {
        const std::string key = Bytes(entry, "hex");
        EXPECT_EQ(Format::Encode(PartsOf<Format>(group, entry)), key);
        // Through the bytes again, because NaN does not equal itself.
        EXPECT_EQ(Format::Encode(Format::Decode(key)), key);
        EXPECT_LT(std::exchange(previous, key), key);
      }
    });
  }
}

TEST(KeyVectors, EncodeOnly) {
  for (const Json& entry : Vectors("encodeOnly")) {
    WithFormat(entry, [&]<typename Format>(Format /*format*/) {
      EXPECT_EQ(Format::Encode(PartsOf<Format>(entry, entry)), Bytes(entry, "hex"));
    });
  }
}

TEST(KeyVectors, Prefixes) {
  for (const Json& entry : Vectors("prefixes")) {
    WithFormat(entry, [&]<typename Format>(Format /*format*/) {
      const std::string start = Format::Encode(PartsOf<Format>(entry, entry));
      EXPECT_EQ(start, Bytes(entry, "start"));
      EXPECT_EQ(PrefixEnd(start), Bytes(entry, "stop"));
    });
  }
}

TEST(KeyVectors, Malformed) {
  for (const Json& entry : Vectors("malformed")) {
    WithFormat(entry, [&]<typename Format>(Format /*format*/) {
      EXPECT_THROW(Format::Decode(Bytes(entry, "hex")), CodecError) << entry.get<std::string>("why");
    });
  }
}

TEST(KeyVectors, Values) {
  for (const Json& entry : Vectors("values")) {
    const auto text = entry.get<std::string>("value");
    const std::string bytes = Bytes(entry, "hex");
    if (entry.get<std::string>("type") == "int64") {
      EXPECT_EQ(EncodeInt64Value(std::stoll(text)), bytes);
      EXPECT_EQ(DecodeInt64Value(bytes), std::stoll(text));
    } else {
      EXPECT_EQ(EncodeDoubleValue(std::stod(text)), bytes);
      EXPECT_EQ(std::bit_cast<uint64_t>(DecodeDoubleValue(bytes)), std::bit_cast<uint64_t>(std::stod(text)));
    }
  }
  EXPECT_THROW(DecodeInt64Value("1234567"), CodecError);
  EXPECT_THROW(DecodeDoubleValue("123456789"), CodecError);
}

TEST(Keys, TheFormatDecidesTheBytes) {
  EXPECT_EQ(KeyFormat<uint64_t>::Encode(5), KeyFormat<uint16_t>::Encode(int64_t{5}));
  EXPECT_EQ(KeyFormat<int64_t>::Encode(5U), KeyFormat<int8_t>::Encode(5));
  EXPECT_EQ(KeyFormat<double>::Encode(5), KeyFormat<double>::Encode(5.0F));
  EXPECT_EQ(KeyFormat<double>::Encode(-std::nan("7")), KeyFormat<double>::Encode(std::nan("")));
}

TEST(Keys, AnIntegerMustFitItsPart) {
  EXPECT_THROW(KeyFormat<uint64_t>::Encode(-1), CodecError);
  EXPECT_THROW(KeyFormat<int64_t>::Encode(UINT64_MAX), CodecError);
  EXPECT_THROW(KeyFormat<int16_t>::Decode(KeyFormat<int64_t>::Encode(32'768)), CodecError);
}

using Mixed = KeyFormat<std::string, int64_t, double, std::string, uint64_t>;

// Parts are often equal, so that the later ones decide.
Mixed::Tuple RandomTuple(std::mt19937_64& random) {
  const auto text = [&] {
    std::string bytes(random() % 4, '\0');
    for (char& byte : bytes) byte = "\0\1\xff"[random() % 3];
    return bytes;
  };
  const auto bits = [&] { return random() % 2 == 0 ? random() : random() % 3 - 1; };
  auto real = std::bit_cast<double>(bits());
  if (std::isnan(real)) real = random() % 2 == 0 ? -0.0 : -std::numeric_limits<double>::infinity();
  return {text(), static_cast<int64_t>(bits()), real, text(), bits()};
}

TEST(Keys, SortAsTheirTuplesAndShareExactlyTheirPrefixes) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200'000; ++round) {
    const Mixed::Tuple a = RandomTuple(random);
    const Mixed::Tuple b = RandomTuple(random);
    const std::string key = Mixed::Encode(b);
    ASSERT_TRUE(Mixed::Decode(key) == b) << "round " << round;
    ASSERT_TRUE((Mixed::Encode(a) <=> key) == (a <=> b)) << "round " << round;

    const std::string prefix = Mixed::Prefix(get<0>(a), get<1>(a));
    ASSERT_EQ(prefix <= key && key < PrefixEnd(prefix), get<0>(a) == get<0>(b) && get<1>(a) == get<1>(b));
    ASSERT_EQ(key.starts_with(Mixed::Prefix(get<0>(a))), get<0>(a) == get<0>(b));
  }
}

}  // namespace
}  // namespace cellar
