import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hbase.thirdparty.com.google.gson.Gson;

/**
 * HBase's own client, driven by java_client.py: a line of JSON in, a line of JSON out. Its argument is ZooKeeper's
 * HOST:PORT. Bytes are strings of the code points 0-255.
 */
public class JavaClient {
  record Version(String row, String family, String qualifier, String value, long timestamp) {}

  /** Each call reads only the fields that it needs. */
  record Request(String call, String table, String row, String family, String qualifier, long amount,
      List<Version> cells, Map<String, Integer> versions, List<String> splits) {}

  private final Connection connection;
  private final Admin admin;

  JavaClient(Connection connection) throws Exception {
    this.connection = connection;
    this.admin = connection.getAdmin();
  }

  public static void main(String[] arguments) throws Exception {
    var configuration = HBaseConfiguration.create();
    configuration.set(HConstants.ZOOKEEPER_QUORUM, arguments[0]);
    var client = new JavaClient(ConnectionFactory.createConnection(configuration));
    var gson = new Gson();
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    for (String line; (line = input.readLine()) != null; ) {
      try {
        output.println(gson.toJson(Map.of("result", client.run(gson.fromJson(line, Request.class)))));
      } catch (Exception error) {
        output.println(gson.toJson(Map.of("error", error.toString())));
      }
    }
    System.exit(0);
  }

  private Object run(Request request) throws Exception {
    TableName name = TableName.valueOf(request.table);
    byte[] row = bytes(request.row);
    try (Table table = connection.getTable(name)) {
      switch (request.call) {
        case "create" -> create(name, request.versions, request.splits);
        case "put" -> table.put(request.cells.stream().map(JavaClient::put).toList());
        case "delete" -> table.delete(new Delete(row));
        case "flush" -> admin.flush(name);
        case "split" -> admin.splitRegionAsync(locate(name, row).getRegion().getRegionName(), row).get();
        case "merge" -> mergeWithNext(locate(name, row).getRegion());
        case "move" -> move(locate(name, row));
        case "increment" -> {
          return table.incrementColumnValue(row, bytes(request.family), bytes(request.qualifier), request.amount);
        }
        case "scan" -> {
          return scan(table);
        }
        case "server" -> {
          return locate(name, row).getPort();
        }
        case "regions" -> {
          return admin.getRegions(name).stream().map(region -> text(region.getStartKey())).sorted().toList();
        }
        default -> throw new IllegalArgumentException("no such call: " + request.call);
      }
    }
    return true;
  }

  private void create(TableName name, Map<String, Integer> versions, List<String> splits) throws Exception {
    var table = TableDescriptorBuilder.newBuilder(name);
    versions.forEach((family, count) -> table.setColumnFamily(
        ColumnFamilyDescriptorBuilder.newBuilder(bytes(family)).setMaxVersions(count).build()));
    admin.createTable(table.build(), splits.stream().map(JavaClient::bytes).toArray(byte[][]::new));
  }

  private static Put put(Version cell) {
    return new Put(bytes(cell.row))
        .addColumn(bytes(cell.family), bytes(cell.qualifier), cell.timestamp, bytes(cell.value));
  }

  private static List<Version> scan(Table table) throws Exception {
    var versions = new ArrayList<Version>();
    try (var scanner = table.getScanner(new Scan().readAllVersions())) {
      for (Result result : scanner) {
        for (Cell cell : result.rawCells()) {
          versions.add(new Version(text(CellUtil.cloneRow(cell)), text(CellUtil.cloneFamily(cell)),
              text(CellUtil.cloneQualifier(cell)), text(CellUtil.cloneValue(cell)), cell.getTimestamp()));
        }
      }
    }
    return versions;
  }

  private HRegionLocation locate(TableName name, byte[] row) throws Exception {
    return connection.getRegionLocator(name).getRegionLocation(row, /* reload= */ true);
  }

  private void mergeWithNext(RegionInfo region) throws Exception {
    RegionInfo next = locate(region.getTable(), region.getEndKey()).getRegion();
    admin.mergeRegionsAsync(new byte[][] {region.getRegionName(), next.getRegionName()}, /* forcible= */ false).get();
  }

  private void move(HRegionLocation location) throws Exception {
    ServerName other = admin.getRegionServers().stream()
        .filter(server -> server.getPort() != location.getPort()).findAny().orElseThrow();
    admin.move(location.getRegion().getEncodedNameAsBytes(), other);
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(ISO_8859_1);
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}
