// The replies about the server as a whole.

#include <array>

#include "base/scalars.h"
#include "protocol/rest/document_writer.h"
#include "protocol/rest/replies.h"
#include "rest.pb.h"

namespace cellar::rest {
namespace {

constexpr const char* kApiVersion = "0.0.3";
constexpr const char* kJvm = "none";
constexpr const char* kSystem = "Linux";
constexpr const char* kServer = "cellar/" CELLAR_VERSION;
// Clients choose their features by the leading number.
constexpr const char* kClusterVersion = "2.6.0-cellar-" CELLAR_VERSION;

// HBase's statistics have no counterpart here. They are listed as zero, for the clients that expect each name.
constexpr std::array kNodeFigures = {"startCode", "requests", "heapSizeMB", "maxHeapSizeMB"};
constexpr std::array kRegionFigures = {"stores",
                                       "storefiles",
                                       "storefileSizeMB",
                                       "memStoreSizeMB",
                                       "storefileIndexSizeKB",
                                       "readRequestsCount",
                                       "writeRequestsCount",
                                       "rootIndexSizeKB",
                                       "totalStaticIndexSizeKB",
                                       "totalStaticBloomSizeKB",
                                       "totalCompactingKVs",
                                       "currentCompactedKVs"};

void WriteNode(DocumentWriter& document, std::string_view address, std::span<const std::string> region_names) {
  document.BeginObject("Node");
  document.Field("name", address);
  for (const char* figure : kNodeFigures) document.Field(figure, int64_t{0});
  document.BeginList("Region", false);
  for (const std::string& name : region_names) {
    document.BeginObject("Region");
    document.Field("name", Base64(name));
    for (const char* figure : kRegionFigures) document.Field(figure, int64_t{0});
    document.EndObject();
  }
  document.EndList();
  document.EndObject();
}

}  // namespace

void WriteVersion(Reply reply) {
  if (reply.format == Format::kText) {
    reply.out.Append(fmt::format("rest {} [JVM: {}] [OS: {}] [Server: {}]\n", kApiVersion, kJvm, kSystem, kServer));
  } else if (reply.format == Format::kProtobuf) {
    pb::Version version;
    version.set_rest(kApiVersion);
    version.set_jvm(kJvm);
    version.set_os(kSystem);
    version.set_server(kServer);
    version.set_jersey("");
    reply.out.Append(version.SerializeAsString());
  } else {
    const auto document = DocumentWriter::Make(reply.format, reply.out);
    document->BeginObject("Version");
    document->Field("REST", kApiVersion);
    document->Field("JVM", kJvm);
    document->Field("OS", kSystem);
    document->Field("Server", kServer);
    document->Field("Jersey", "");
    document->EndObject();
  }
}

void WriteClusterVersion(Reply reply) {
  if (reply.format == Format::kText) {
    reply.out.Append(kClusterVersion);
  } else {
    const auto document = DocumentWriter::Make(reply.format, reply.out);
    document->BeginObject("ClusterVersion");
    document->Field("Version", kClusterVersion);
    document->EndObject();
  }
}

void WriteClusterStatus(Reply reply, std::string_view address, std::span<const std::string> region_names) {
  const auto regions = static_cast<int32_t>(region_names.size());
  if (reply.format == Format::kText) {
    reply.out.Append(fmt::format("1 live servers, 0 dead servers, {}.0000 average load\n\n{}\n", regions, address));
    for (const std::string& name : region_names) reply.out.Append(fmt::format("    {}\n", PlainText(name)));
  } else if (reply.format == Format::kProtobuf) {
    pb::ClusterStatus status;
    status.set_regions(regions);
    status.set_requests(0);
    status.set_average_load(regions);
    pb::ClusterStatus::Node& node = *status.add_live_nodes();
    node.set_name(std::string(address));
    for (const std::string& name : region_names) node.add_regions()->set_name(name);
    reply.out.Append(status.SerializeAsString());
  } else {
    const auto document = DocumentWriter::Make(reply.format, reply.out);
    document->BeginObject("ClusterStatus");
    document->Field("regions", regions);
    document->Field("requests", int64_t{0});
    document->Field("averageLoad", regions);
    document->BeginList("DeadNodes", true);
    document->EndList();
    document->BeginList("LiveNodes", true);
    WriteNode(*document, address, region_names);
    document->EndList();
    document->EndObject();
  }
}

}  // namespace cellar::rest
