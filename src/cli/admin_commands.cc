#include "cli/admin_commands.h"

#include <boost/json/parse.hpp>
#include <set>

#include "base/error.h"
#include "cli/exit.h"
#include "cli/rows/grid.h"
#include "cli/rows/text.h"
#include "net/http_client.h"
#include "net/http_target.h"
#include "service/keys/bucket_props.h"

namespace cellar {
namespace {

net::HttpReply Reach(const Remote& admin, std::string_view method, std::string_view target, std::string_view body) {
  try {
    return net::Ask(admin.address, admin.credentials, method, target, body);
  } catch (const Error& error) {
    if (error.code() == Code::kInvalidArgument) throw;
    const bool may_have_changed = error.code() == Code::kOutcomeUnknown && method != "GET";
    throw CommandFailure(may_have_changed ? Exit::kOutcomeUnknown : Exit::kUnavailable, error.what());
  }
}

}  // namespace

std::string AskAdmin(const Remote& admin, std::string_view method, std::string_view target, int status,
                     std::string_view body) {
  net::HttpReply reply = Reach(admin, method, target, body);
  if (reply.status == status) return std::move(reply.body);
  if (reply.status >= 500 || std::set{400, 401, 403, 409, 410}.contains(reply.status)) {
    throw CommandFailure(reply.status == 503 ? Exit::kUnavailable : Exit::kFailed,
                         reply.body.substr(0, reply.body.find('\n')));
  }
  // Another of Cellar's ports, or another server, may have answered.
  throw Error(Code::kRefused, "{} answered with status {}; is that Cellar's admin port?", admin.address.text(),
              reply.status);
}

void CreateBucketType(const Remote& admin, std::string_view name, std::string_view props) {
  AskAdmin(admin, "PUT", "/bucket-types/" + net::PercentEncode(name), 201, props);
  fmt::print("created bucket type {}\n", name);
}

void EnableTokens(const Remote& admin, std::string_view table) {
  AskAdmin(admin, "PUT", "/tokens/" + net::PercentEncode(table), 204);
  fmt::print("table {} takes retry tokens\n", table);
}

void ListBucketTypes(const Remote& admin) {
  const boost::json::value types = boost::json::parse(AskAdmin(admin, "GET", "/bucket-types", 200));
  for (const boost::json::key_value_pair& type : types.as_object()) {
    const BucketProps props = BucketProps::Of(type.value().as_object());
    fmt::print("{}\t{}\n", rows::Printable(type.key()), props.datatype ? NameOf(*props.datatype) : "object");
  }
}

void ListSites(const Remote& admin) {
  const boost::json::value status = boost::json::parse(AskAdmin(admin, "GET", "/sites", 200));
  const auto text = [](const boost::json::value& field) -> std::string {
    if (field.is_string()) return rows::Printable(field.get_string());
    return field.is_null() ? "-" : fmt::format("{:.3f}s", field.to_number<double>());
  };
  rows::Grid grid({"NAME", "ID", "ADDRESS", "STATE", "LAG", "PROBLEM"});
  grid.Add({text(status.at("site")), text(status.at("id")), admin.address.text(), "this site", "-", "-"});
  for (const boost::json::value& peer : status.at("peers").as_array()) {
    grid.Add({text(peer.at("name")), text(peer.at("id")), text(peer.at("address")), text(peer.at("state")),
              text(peer.at("lag_seconds")), text(peer.at("problem"))});
  }
  grid.Finish();
}

void RetireSite(const Remote& admin, std::string_view site) {
  AskAdmin(admin, "DELETE", "/sites/" + net::PercentEncode(site), 204);
  fmt::print("retired site {}\n", site);
}

}  // namespace cellar
