// The rules for other machines, which the tests of a running server cannot reach from loopback.

#include <gtest/gtest.h>

#include <fstream>

#include "net/credentials.h"
#include "service/access/caller.h"
#include "service/access/passwords.h"
#include "support/helpers.h"

namespace cellar {
namespace {

Channel From(const std::string& address, bool is_encrypted = false) {
  return {*IpAddress::Parse(address), is_encrypted};
}

void AddUsers(Access& access) {
  const test::TemporaryDirectory folder;
  const std::string path = folder.path() + "/users.toml";
  std::ofstream(path) << "[users.app]\npassword = '" << HashPassword("secret")
                      << "'\n[users.old]\naddresses = '192.0.2.0/25'\n";
  access.SetUsers(Users::Load(path));
}

std::optional<Code> LoginFailure(Access& access, const Channel& channel) {
  Caller caller(access, channel, Caller::Trust::kCredentials);
  return test::FailureOf([&caller] { RunBlocking(caller.LogIn("app", "secret", [] { return false; })); });
}

std::optional<Code> StrangersFailure(Access& access, const Channel& channel,
                                     Caller::Trust trust = Caller::Trust::kCredentials) {
  return test::FailureOf([&] { Caller(access, channel, trust).RequireLogin(); });
}

TEST(Access, TakesPasswordsFromOtherMachinesOnlyOverTls) {
  Access access;
  AddUsers(access);
  for (const char* near : {"127.0.0.1", "127.8.8.8", "::1", "::ffff:127.0.0.1"}) {
    EXPECT_EQ(LoginFailure(access, From(near)), std::nullopt);
  }
  for (const char* far : {"192.0.2.1", "2001:db8::1", "::127.0.0.1"}) {
    EXPECT_EQ(LoginFailure(access, From(far)), Code::kDenied);
    EXPECT_EQ(LoginFailure(access, From(far, true)), std::nullopt);
  }
  access.settings.takes_clear_passwords = true;
  EXPECT_EQ(LoginFailure(access, From("192.0.2.1")), std::nullopt);
}

TEST(Access, AsksForNoPasswordThatWouldComeInTheClear) {
  Access access;
  AddUsers(access);
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.1")), Code::kDenied);
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.1", true)), Code::kNotLoggedIn);
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.127"), Caller::Trust::kAlsoAddress), std::nullopt);
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.128"), Caller::Trust::kAlsoAddress), Code::kDenied);
}

TEST(Access, WithoutUsersOtherMachinesMustUseTlsIfThereIsAny) {
  Access access;
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.1")), std::nullopt);
  access.settings.has_tls = true;
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.1")), Code::kDenied);
  EXPECT_EQ(StrangersFailure(access, From("192.0.2.1", true)), std::nullopt);
  EXPECT_EQ(StrangersFailure(access, From("127.0.0.1")), std::nullopt);
}

TEST(Credentials, KeepAPasswordFromOtherMachinesWithoutTls) {
  net::Credentials credentials{"app", "secret"};
  const net::Address far{"127.0.0.1.example.com", 9095};
  EXPECT_EQ(credentials.HeaderFor({"localhost", 9095}), "Authorization: Basic YXBwOnNlY3JldA==\r\n");
  EXPECT_EQ(test::FailureOf([&] { credentials.RequireSafeRouteTo(far); }), Code::kRefused);
  credentials.tls = true;
  EXPECT_EQ(test::FailureOf([&] { credentials.RequireSafeRouteTo(far); }), std::nullopt);
}

}  // namespace
}  // namespace cellar
