#include "protocol/riak_http/object_headers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/scalars.h"

namespace cellar::riak_http {
namespace {

constexpr std::string_view kUserPrefix = "x-riak-meta-";
constexpr std::string_view kIndexPrefix = "x-riak-index-";
constexpr const char* kDateFormat = "%a, %d %b %Y %H:%M:%S GMT";

std::string_view Trimmed(std::string_view text, std::string_view marks = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
  return text.substr(0, text.find_last_not_of(marks) + 1);
}

bool IsTokenByte(char byte) {
  return absl::ascii_isalnum(byte) || std::string_view("!#$%&'*+-.^_`|~").find(byte) != std::string_view::npos;
}

bool IsTextByte(char byte) { return byte == '\t' || !absl::ascii_iscntrl(byte); }

std::string Escaped(std::string_view bytes, bool (*is_plain)(char) = IsTextByte) {
  std::string text;
  for (const char& byte : bytes) text += is_plain(byte) ? std::string(1, byte) : net::PercentEncode({&byte, 1});
  return text;
}

bool IsMediaType(std::string_view text) {
  const std::vector<std::string_view> halves = net::Split(Trimmed(text.substr(0, text.find(';'))), '/');
  const auto is_token = [](std::string_view half) { return !half.empty() && std::ranges::all_of(half, IsTokenByte); };
  return halves.size() == 2 && std::ranges::all_of(halves, is_token);
}

// Riak keeps no parameter but the charset.
void ReadContentType(const net::HttpRequest& request, Metadata& metadata) {
  const std::optional<std::string_view> header = request.Header("content-type");
  if (!header) throw Error(Code::kInvalidArgument, "an object needs a Content-Type");
  if (!IsMediaType(*header)) throw net::HttpError(415, "Content-Type {} is no media type", Quoted(*header));
  const std::vector<std::string_view> parts = net::Split(*header, ';');
  metadata.content_type = Trimmed(parts.front());
  for (const std::string_view part : parts) {
    const std::string parameter(Trimmed(part));
    if (absl::StartsWithIgnoreCase(parameter, "charset=")) {
      metadata.charset = Trimmed(part.substr(part.find('=') + 1), "\" \t");
    }
  }
}

// A link to a bucket is the one that every reply has, sent back.
void ReadLinks(std::string_view header, std::vector<Link>& links) {
  static const RE2 kLink(
      R"re(\s*</(?:buckets|riak)/([^/>]+)(?:(?:/keys)?/([^/>]+))?>\s*;\s*(?:riaktag|rel)="([^"]*)"\s*(?:,|$))re",
      RE2::Latin1);
  for (re2::StringPiece rest(header.data(), header.size()); !rest.empty();) {
    Link link;
    if (!RE2::Consume(&rest, kLink, &link.bucket, &link.key, &link.tag)) {
      throw Error(Code::kInvalidArgument, R"(a Link must be </buckets/BUCKET/keys/KEY>; riaktag="TAG")");
    }
    if (link.key.empty()) continue;
    links.push_back({net::PercentDecode(link.bucket), net::PercentDecode(link.key), net::PercentDecode(link.tag)});
  }
}

std::string Capitalized(std::string name) {
  for (size_t at = 0; at < name.size(); ++at) {
    if (at == 0 || name[at - 1] == '-') name[at] = absl::ascii_toupper(name[at]);
  }
  return name;
}

// The tags of a sibling's part come without quotes, so those are optional.
void ReadTags(std::string_view header, bool takes_weak, std::optional<std::vector<std::string>>& tags) {
  if (!tags) tags.emplace();
  for (const std::string_view item : net::Split(header, ',')) {
    const std::string_view tag = Trimmed(item);
    tags->emplace_back(Trimmed(tag.substr(takes_weak && tag.starts_with("W/") ? 2 : 0), "\""));
  }
}

std::string LinkHeader(const Call& call, const std::vector<Link>& links) {
  const std::string_view root = call.is_old_url() ? "riak" : "buckets";
  std::string header;
  for (const Link& link : links) {
    header += fmt::format(R"(</{}/{}/{}{}>; riaktag="{}", )", root, UrlSegment(link.bucket),
                          call.is_old_url() ? "" : "keys/", UrlSegment(link.key), UrlSegment(link.tag));
  }
  return header + fmt::format(R"(</{}/{}>; rel="up")", root, UrlSegment(call.names.key.bucket.name));
}

}  // namespace

Metadata MetadataOf(const net::HttpRequest& request) {
  Metadata metadata;
  ReadContentType(request, metadata);
  metadata.content_encoding = request.Header("content-encoding").value_or("");
  for (const auto& [name, value] : request.headers) {
    if (name == "link") ReadLinks(value, metadata.links);
    if (name.starts_with(kUserPrefix)) metadata.user.emplace_back(Capitalized(name), value);
    if (!name.starts_with(kIndexPrefix)) continue;
    for (const absl::string_view term : absl::StrSplit(value, ", ")) {
      metadata.terms.push_back({name.substr(kIndexPrefix.size()), std::string(term)});
    }
  }
  return metadata;
}

std::optional<std::string> VclockIn(const net::HttpRequest& request, std::string_view header) {
  const std::string_view text = request.Header(header).value_or("");
  return text.empty() ? std::nullopt : std::optional(ParseBase64(header, text));
}

Precondition PreconditionOf(const net::HttpRequest& request) {
  Precondition precondition{VclockIn(request, "x-riak-if-not-modified")};
  if (!precondition.vclock && request.Header("x-riak-if-not-modified")) {
    throw Error(Code::kInvalidArgument, "X-Riak-If-Not-Modified is empty; it must be a vector clock");
  }
  for (const auto& [name, value] : request.headers) {
    if (name == "if-match") ReadTags(value, false, precondition.match);
    if (name == "if-none-match") ReadTags(value, true, precondition.none_match);
  }
  if (const std::optional<std::string_view> date = request.Header("if-unmodified-since"); date && !precondition.match) {
    precondition.unmodified_since_s = ParseHttpDate(*date);
    // HTTP would have it ignored, which turns a conditional write into a blind one.
    if (!precondition.unmodified_since_s) {
      throw Error(Code::kInvalidArgument, "If-Unmodified-Since is {}; it must be a date such as {}", Quoted(*date),
                  HttpDate(0));
    }
  }
  return precondition;
}

std::string MediaTypeOf(const Sibling& sibling) {
  const std::string& type = sibling.metadata.content_type;
  return IsMediaType(type) ? Escaped(type) : "application/octet-stream";
}

void AddHeaders(const Call& call, const Sibling& sibling, net::HttpHeaders& headers) {
  const Metadata& metadata = sibling.metadata;
  const std::string charset = metadata.charset.empty() ? "" : "; charset=" + Escaped(metadata.charset, IsTokenByte);
  headers.emplace_back("Content-Type", MediaTypeOf(sibling) + charset);
  if (!metadata.content_encoding.empty()) headers.emplace_back("Content-Encoding", Escaped(metadata.content_encoding));
  headers.emplace_back("Link", LinkHeader(call, metadata.links));
  if (sibling.is_tombstone) headers.emplace_back("X-Riak-Deleted", "true");
  // Riak sends a name from protobuf bare, even if it is Content-Length or Set-Cookie.
  for (const auto& [name, value] : metadata.user) {
    const char* const prefix = absl::StartsWithIgnoreCase(name, std::string(kUserPrefix)) ? "" : "X-Riak-Meta-";
    headers.emplace_back(prefix + Escaped(name, IsTokenByte), Escaped(value));
  }
  for (const IndexTerm* previous = nullptr; const IndexTerm& term : metadata.terms) {
    if (previous && previous->index == term.index) {
      headers.back().second += ", " + Escaped(term.term);
    } else {
      headers.emplace_back("X-Riak-Index-" + Escaped(term.index, IsTokenByte), Escaped(term.term));
    }
    previous = &term;
  }
}

std::string HttpDate(uint64_t time_us) {
  const auto seconds = static_cast<std::time_t>(time_us / 1'000'000);
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), kDateFormat, ::gmtime_r(&seconds, &parts))};
}

std::optional<int64_t> ParseHttpDate(std::string_view text) {
  std::tm parts{};
  const std::string terminated(text);
  if (::strptime(terminated.c_str(), kDateFormat, &parts) == nullptr) return std::nullopt;
  return ::timegm(&parts);
}

}  // namespace cellar::riak_http
