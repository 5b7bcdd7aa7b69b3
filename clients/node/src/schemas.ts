import type { Durability } from "./rows";

/** A setting that is left out has the server's default. */
export interface FamilySettings {
  maxVersions?: number;
  minVersions?: number;
  /** For ever is 2147483647. */
  ttlSeconds?: number;
  keepDeletedCells?: "FALSE" | "TRUE" | "TTL";
  compression?: "NONE" | "GZ" | "LZO" | "SNAPPY" | "LZ4" | "BZIP2" | "ZSTD";
  bloomFilter?: "NONE" | "ROW" | "ROWCOL" | "ROWPREFIX_FIXED_LENGTH";
  blockEncoding?: "NONE" | "PREFIX" | "DIFF" | "FAST_DIFF" | "ROW_INDEX_V1";
  blockSize?: number;
  blockCache?: boolean;
  inMemory?: boolean;
  replicationScope?: number;
  /** Any other settings, by HBase's names for them. */
  attributes?: Record<string, string>;
  configuration?: Record<string, string>;
}

export interface TableSettings {
  durability?: Durability;
  attributes?: Record<string, string>;
}

export interface TableDescription extends TableSettings {
  name: string;
  families: Record<string, FamilySettings>;
}

export interface Region {
  startRow: Buffer;
  stopRow: Buffer;
  /** As `host:port`. */
  server: string;
}
