#include "net/registration.h"

#include <gtest/gtest.h>

#include "support/helpers.h"

namespace cellar::test {
namespace {

std::string Announced(const std::string& listener, std::string local) {
  return net::ReachableHost({listener, 9090}, [&] { return local; });
}

TEST(Registration, AWildcardIsNeverAnnounced) {
  EXPECT_EQ(Announced("192.0.2.1", "192.0.2.2"), "192.0.2.1");
  EXPECT_EQ(Announced("0.0.0.0", "192.0.2.2"), "192.0.2.2");
  EXPECT_EQ(Announced("::", "192.0.2.2"), "192.0.2.2");
  EXPECT_EQ(Announced("::", "2001:db8::2"), "2001:db8::2");
  EXPECT_EQ(FailureOf([] { Announced("0.0.0.0", "2001:db8::2"); }), Code::kUnavailable);
}

TEST(Registration, TheRootIsOptional) {
  EXPECT_EQ(net::ZooKeeperUrl::Parse("zk://a:1,[::1]:2").hosts, "a:1,::1:2");
  EXPECT_EQ(net::ZooKeeperUrl::Parse("zk://a:1").root, "/hbase");
  EXPECT_EQ(net::ZooKeeperUrl::Parse("zk://a:1/b/c/").root, "/b/c");
  EXPECT_EQ(net::ZooKeeperUrl::Parse("zk://a:1/").root, "");
}

}  // namespace
}  // namespace cellar::test
