#include "cli/admin_commands.h"

#include <boost/json/parse.hpp>

#include "base/error.h"
#include "net/http_client.h"
#include "net/http_target.h"
#include "service/keys/bucket_props.h"

namespace cellar {
namespace {

// Another of Cellar's ports, or another server, may have answered.
void Expect(int status, const net::HttpReply& reply, const Remote& admin) {
  if (reply.status == status) return;
  if (reply.status == 400 || reply.status == 401 || reply.status == 403 || reply.status == 409 || reply.status >= 500) {
    throw Error(Code::kRefused, "{}", reply.body.substr(0, reply.body.find('\n')));
  }
  throw Error(Code::kRefused, "{} answered with status {}; is that Cellar's admin port?", admin.address.text(),
              reply.status);
}

}  // namespace

void CreateBucketType(const Remote& admin, std::string_view name, std::string_view props) {
  Expect(201, net::Ask(admin.address, admin.credentials, "PUT", "/bucket-types/" + net::PercentEncode(name), props),
         admin);
  fmt::print("created bucket type {}\n", name);
}

void EnableTokens(const Remote& admin, std::string_view table) {
  Expect(204, net::Ask(admin.address, admin.credentials, "PUT", "/tokens/" + net::PercentEncode(table)), admin);
  fmt::print("table {} takes retry tokens\n", table);
}

void ListBucketTypes(const Remote& admin) {
  const net::HttpReply reply = net::Ask(admin.address, admin.credentials, "GET", "/bucket-types");
  Expect(200, reply, admin);
  const boost::json::value types = boost::json::parse(reply.body);
  for (const boost::json::key_value_pair& type : types.as_object()) {
    const BucketProps props = BucketProps::Of(type.value().as_object());
    fmt::print("{}\t{}\n", std::string_view(type.key()), props.datatype ? NameOf(*props.datatype) : "object");
  }
}

}  // namespace cellar
