// Compiled and run as CommonJS and as a module, against the installed package.
import HBase, { Client, KeyCodec, Put, type Cell } from "hbase-client";

// @ts-expect-error A number is not a row, so the types are not just `any`.
export const mistake = () => new Put(1);

async function main(port: number, name: string): Promise<void> {
  const client: HBase.Client = new Client({ port });
  const table = client.table(name);
  const keys = new KeyCodec("string", "int64");
  await table.put(new HBase.Put(keys.encode("a", -1)).add("f", "q", "v"));
  for await (const { row, cells } of table.scan({ prefix: keys.prefix("a") })) {
    const [text, number]: [string, bigint] = keys.decode(row);
    console.log(text, number, cells.map((cell: Cell) => cell.column.value.toString()).join(), Put === HBase.Put);
  }
}

void main(Number(process.argv[2]), process.argv[3]);
