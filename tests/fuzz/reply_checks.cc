#include "reply_checks.h"

#include <absl/strings/str_replace.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/json/parse.hpp>
#include <pugixml.hpp>

#include "base/bytes.h"
#include "mutator.h"
#include "target.h"

namespace cellar::fuzz {
namespace {

namespace http = boost::beast::http;
namespace thrift = apache::thrift;

std::string_view TakeFrame(std::string_view& replies) {
  Require(replies.size() > sizeof(uint32_t), "a frame has a length", replies);
  const size_t size = ReadBigEndian<uint32_t>(replies);
  Require(size != 0 && size <= replies.size() - sizeof(uint32_t), "a frame is whole", replies);
  const std::string_view frame = replies.substr(sizeof(uint32_t), size);
  replies.remove_prefix(sizeof(uint32_t) + size);
  return frame;
}

void SkipThriftMessage(std::string_view& bytes) {
  std::string copy(bytes);
  const auto buffer =
      std::make_shared<thrift::transport::TMemoryBuffer>(reinterpret_cast<uint8_t*>(copy.data()), copy.size());
  thrift::protocol::TBinaryProtocol binary(buffer);
  thrift::protocol::TCompactProtocol compact(buffer);
  auto& in = bytes.front() == '\x82' ? static_cast<thrift::protocol::TProtocol&>(compact) : binary;
  try {
    std::string method;
    thrift::protocol::TMessageType type{};
    int32_t sequence_id = 0;
    in.readMessageBegin(method, type, sequence_id);
    in.skip(thrift::protocol::T_STRUCT);
  } catch (const thrift::TException&) {
    Fail("Apache Thrift reads the reply", bytes);
  }
  bytes.remove_prefix(bytes.size() - buffer->available_read());
}

void CheckBody(const http::response<http::string_body>& reply, bool may_be_stream) {
  const std::string& body = reply.body();
  // A stored value is whatever its writer sent.
  if (body.empty() || reply.count("Content-Security-Policy") + reply.count("Content-Encoding") != 0) return;
  const boost::beast::string_view type = reply["Content-Type"];
  if (type == "application/x-thrift") CheckThriftReplies(body);
  if (type == "text/xml") Require(pugi::xml_document().load_buffer(body.data(), body.size()), "XML parses", body);
  if (type == "application/json" && !may_be_stream) {
    boost::json::error_code failure;
    boost::json::parse_options options;
    options.max_depth = 256;
    // A byte that is not UTF-8 is written as a lone surrogate, which JSON allows and Boost does not.
    boost::json::parse(absl::StrReplaceAll(body, {{"\\udc", "\\u00"}}), failure, {}, options);
    Require(!failure, "JSON parses", body);
  }
  if (reply.result_int() >= 400 && type.starts_with("text/plain") && reply.count("X-Content-Type-Options") != 0) {
    Require(body.find_first_of("\r\n") == body.size() - 1, "an error is one line", body);
  }
}

}  // namespace

void CheckThriftReplies(std::string_view replies) {
  while (!replies.empty()) {
    if (static_cast<uint8_t>(replies.front()) >= 0x80) {
      SkipThriftMessage(replies);
    } else {
      std::string_view frame = TakeFrame(replies);
      SkipThriftMessage(frame);
      Require(frame.empty(), "a frame ends with its message", frame);
    }
  }
}

void CheckRiakPbReplies(std::string_view replies) {
  while (!replies.empty()) {
    const std::string_view frame = TakeFrame(replies);
    Require(IsProtobuf(frame.substr(1)), "a frame holds a protobuf message", frame);
  }
}

void CheckHttpReplies(std::string_view requests, std::string_view replies) {
  // There is no telling which of the replies would have no body.
  const bool has_head = requests.find("HEAD ") != std::string_view::npos;
  const bool may_be_stream = requests.find("stream") != std::string_view::npos;
  while (!replies.empty()) {
    const std::string_view whole = replies;
    http::response_parser<http::string_body> parser;
    parser.header_limit(kMiB);
    parser.body_limit(kGiB);
    parser.skip(has_head);
    while (!parser.is_done()) {
      boost::beast::error_code failure;
      replies.remove_prefix(parser.put(boost::asio::buffer(replies), failure));
      Require(!failure, "Beast reads the reply", whole);
    }
    Require(parser.get().result_int() != 500, "no request is an internal error", whole);
    if (has_head) return;
    CheckBody(parser.get(), may_be_stream);
  }
}

}  // namespace cellar::fuzz
