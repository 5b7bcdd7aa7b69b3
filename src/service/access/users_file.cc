// Reads the file of users. Whatever it does not know is an error, so that a slip cannot go unnoticed.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/error.h"
#include "base/toml_file.h"
#include "service/access/passwords.h"
#include "service/access/users.h"

namespace cellar {
namespace {

// A mistake at a place in the file.
struct Mistake : std::runtime_error {
  Mistake(const toml::source_region& place, const std::string& reason)
      : std::runtime_error(reason), line(place.begin.line) {}
  size_t line;
};

void At(const toml::source_region& place, const std::function<void()>& read) {
  try {
    read();
  } catch (const Error& error) {
    throw Mistake(place, error.what());
  }
}

void ForEachMember(const toml::node& node, std::string_view example,
                   const std::function<void(const std::string&, const toml::node&)>& read) {
  if (!node.is_table()) throw Mistake(node.source(), fmt::format("a table is needed here, such as {}", example));
  for (const auto& member : *node.as_table()) {
    At(member.first.source(), [&] { read(std::string(member.first.str()), member.second); });
  }
}

const std::string& TextOf(const toml::node& node) {
  if (node.is_table()) throw Mistake(node.source(), "a string is needed here; a name with dots needs quotes");
  if (!node.is_string() || node.as_string()->get().empty()) {
    throw Mistake(node.source(), "a string that is not empty is needed here");
  }
  return node.as_string()->get();
}

// One string stands for a list of it.
void ForEachText(const toml::node& node, const std::function<void(const std::string&)>& read) {
  const auto read_one = [&read](const toml::node& item) { At(item.source(), [&] { read(TextOf(item)); }); };
  if (node.is_array()) {
    std::ranges::for_each(*node.as_array(), read_one);
  } else {
    read_one(node);
  }
}

Rights RightsOf(const toml::node& node, bool of_server) {
  Rights rights = Rights::kNone;
  ForEachText(node, [&](const std::string& name) { rights = rights | ParseRight(name, of_server); });
  if (rights == Rights::kNone) {
    throw Mistake(node.source(), "an empty list takes no right away, since rights only add up; leave it out");
  }
  return rights;
}

Grants::ByName GrantsOf(const toml::node& node, const std::function<std::string(const std::string&)>& checked_name) {
  Grants::ByName grants;
  ForEachMember(node, R"({ NAME = "read" })", [&](const std::string& name, const toml::node& value) {
    if (name.empty() || name.ends_with('*')) {
      throw Error(Code::kInvalidArgument, "{} is no name; for many at once grant a namespace, or use `server`",
                  Quoted(name));
    }
    Rights& rights = grants[checked_name(name)];
    rights = rights | RightsOf(value, false);
  });
  return grants;
}

std::string CheckedNamespace(const std::string& name) {
  ValidateNamespaceName(name);
  return name;
}

class Reader {
 public:
  std::vector<User> Read(const toml::table& file) {
    std::vector<User> users;
    ForEachMember(file, "[users.NAME]", [&](const std::string& key, const toml::node& value) {
      if (key != "users") throw Error(Code::kInvalidArgument, "unknown key {}; begin with [users.NAME]", Quoted(key));
      ForEachMember(value, "[users.NAME]",
                    [&](const std::string& name, const toml::node& entry) { users.push_back(ReadUser(name, entry)); });
    });
    return users;
  }

 private:
  User ReadUser(const std::string& name, const toml::node& entry) {
    // HTTP's Basic ends the name at a colon.
    if (name.empty() || name.find(':') != std::string::npos || std::ranges::any_of(name, absl::ascii_iscntrl)) {
      throw Error(Code::kInvalidArgument, "a user's name cannot be empty or hold a colon or a control character");
    }
    User user{name};
    ForEachMember(entry, "[users.NAME]",
                  [&](const std::string& key, const toml::node& value) { ReadSetting(key, value, user); });
    if (user.password_hash.empty() && user.certificate_name.empty() && user.addresses.empty()) {
      throw Error(Code::kInvalidArgument, "user {} needs a password, a certificate or addresses", Quoted(name));
    }
    return user;
  }

  void ReadSetting(const std::string& key, const toml::node& value, User& user) {
    if (key == "password") {
      user.password_hash = TextOf(value);
      ValidatePasswordHash(user.password_hash);
    } else if (key == "certificate") {
      user.certificate_name = TextOf(value);
      RequireUnclaimed(certificates_.insert(user.certificate_name).second, user.certificate_name);
    } else if (key == "addresses") {
      ForEachText(value, [&](const std::string& text) {
        RequireUnclaimed(ranges_.insert(user.addresses.emplace_back(IpRange::Parse(text))).second, text);
      });
    } else if (key == "server") {
      user.grants.server = RightsOf(value, true);
    } else if (key == "namespaces") {
      user.grants.namespaces = GrantsOf(value, CheckedNamespace);
    } else if (key == "tables") {
      user.grants.tables = GrantsOf(value, [](const std::string& name) { return TableName::Parse(name).text(); });
    } else if (key == "bucket-types") {
      user.grants.bucket_types = GrantsOf(value, std::identity());
    } else {
      throw Error(Code::kInvalidArgument,
                  "unknown key {}; a user has password, certificate, addresses, server, namespaces, tables and "
                  "bucket-types{}",
                  Quoted(key), value.is_table() ? ", and a name with dots needs quotes" : "");
    }
  }

  static void RequireUnclaimed(bool is_new, std::string_view what) {
    if (!is_new)
      throw Error(Code::kInvalidArgument, "{} is given twice, and can stand for only one user", Quoted(what));
  }

  std::set<std::string> certificates_;
  std::set<IpRange> ranges_;
};

}  // namespace

Users Users::Load(const std::string& path) {
  Users users;
  try {
    users.users_ = Reader().Read(ReadTomlFile(path));
  } catch (const Mistake& mistake) {
    throw Error(Code::kInvalidArgument, "{} line {}: {}", path, mistake.line, mistake.what());
  }
  if (users.users_.empty()) throw Error(Code::kInvalidArgument, "{} has no user; begin one with [users.NAME]", path);
  std::ranges::sort(users.users_, {}, &User::name);
  return users;
}

}  // namespace cellar
