"""Stores places under the key (region, height, latitude), then scans one region from 100 m below the sea upward.

usage: python ordered_keys.py [HOST:PORT]    (needs `pip install happybase`; docs/keys.md has the key format)
"""

import math
import struct
import sys

import happybase

TOP_BIT = 1 << 63
ALL_BITS = (1 << 64) - 1


def string_part(text: str) -> bytes:
    return text.encode().replace(b"\0", b"\0\xff") + b"\0\1"


def int64_part(number: int) -> bytes:
    return (number + TOP_BIT).to_bytes(8, "big")


def double_part(number: float) -> bytes:
    # Adding zero turns -0.0 into 0.0.
    bits = int.from_bytes(struct.pack(">d", math.nan if math.isnan(number) else number + 0.0), "big")
    return (bits ^ (ALL_BITS if number < 0 else TOP_BIT)).to_bytes(8, "big")


def encode(region: str, height: int, latitude: float) -> bytes:
    return string_part(region) + int64_part(height) + double_part(latitude)


def decode(key: bytes) -> tuple[str, int, float]:
    height, bits = struct.unpack(">QQ", key[-16:])
    (latitude,) = struct.unpack(">d", (bits ^ (TOP_BIT if bits & TOP_BIT else ALL_BITS)).to_bytes(8, "big"))
    return key[:-18].replace(b"\0\xff", b"\0").decode(), height - TOP_BIT, latitude


def prefix_end(prefix: bytes) -> bytes:
    kept = prefix.rstrip(b"\xff")
    return kept[:-1] + bytes([kept[-1] + 1]) if kept else b""


def main(address: str = "127.0.0.1:9090") -> None:
    host, _, port = address.rpartition(":")
    connection = happybase.Connection(host, int(port))
    if b"places" not in connection.tables():
        connection.create_table("places", {"info": {}})
    places = connection.table("places")

    with places.batch() as batch:
        batch.put(encode("Elm", 2022, 17.8), {b"info:name": b"peak"})
        batch.put(encode("Elm", 9, 13.5), {b"info:name": b"north well"})
        batch.put(encode("Elm", 9, -0.5), {b"info:name": b"south well"})
        batch.put(encode("Elm", -30, 18.7), {b"info:name": b"shaft"})
        batch.put(encode("Elm", -250, 18.7), {b"info:name": b"deep shaft"})
        batch.put(encode("Elmwood", 41, 6.5), {b"info:name": b"harbour"})

    region = string_part("Elm")
    for key, cells in places.scan(row_start=region + int64_part(-100), row_stop=prefix_end(region)):
        print(*decode(key), cells[b"info:name"].decode())
    connection.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
