// Numbers and bytes as people read them. Bytes are strings with a character for each.
/* global h, badge */
/* exported count, hexOf, size, duration, moment, textOf, bytesOf, excerpt, VIEWS */
"use strict";

const VIEWS = ["auto", "text", "hex", "int64"];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const count = (number) => COMPACT.format(Math.round(number * 10) / 10);

// In the largest of the units that the number reaches.
function scaled(number, units) {
  const [factor, name] = units.findLast(([least]) => number >= least) ?? units[0];
  const amount = number / factor;
  return `${amount >= 100 ? Math.round(amount) : Number(amount.toPrecision(3))} ${name}`;
}

const size = (bytes) =>
  scaled(
    bytes,
    ["B", "KiB", "MiB", "GiB", "TiB"].map((name, power) => [1024 ** power, name]),
  );

function duration(seconds) {
  if (!Number.isFinite(seconds)) return "–";
  if (seconds === 0) return "0";
  return scaled(seconds, [
    [1e-6, "µs"],
    [1e-3, "ms"],
    [1, "s"],
    [60, "min"],
    [3600, "h"],
    [86400, "d"],
  ]);
}

// Clients may use any number as a timestamp, so only a likely date is shown as one.
function moment(digits) {
  const isDate = digits.length === 13;
  return h("span", { title: digits }, isDate ? new Date(Number(digits)).toISOString().replace("T", " ") : digits);
}

const hexOf = (bytes, prefix) =>
  [...bytes].map((byte) => prefix + byte.charCodeAt(0).toString(16).padStart(2, "0")).join("");

// UTF-8 as it reads, with \xNN for other bytes and for characters that are invisible or reorder their neighbours.
function textOf(bytes) {
  return bytes.replace(
    /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^ -~]|\\/g,
    (piece) => {
      if (piece === "\\") return "\\\\";
      const character = new TextDecoder("utf-8", { ignoreBOM: true }).decode(
        Uint8Array.from(piece, (byte) => byte.charCodeAt(0)),
      );
      return /[\p{C}\p{Z}\ufffd]/u.test(character) ? hexOf(piece, "\\x") : character;
    },
  );
}

// The inverse.
function bytesOf(text = "") {
  const encoded = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
  return encoded.replace(/\\x([0-9a-fA-F]{2})|\\\\/g, (_, digits) =>
    digits ? String.fromCharCode(parseInt(digits, 16)) : "\\",
  );
}

// The start of a stored value, as the server sends it.
function excerpt({ bytes: base64, size: whole }, view = "text") {
  const bytes = atob(base64);
  const looksLikeNumber = view === "auto" && ["\x00", "\xff"].includes(bytes[0]);
  if (whole === 8 && (view === "int64" || looksLikeNumber)) {
    return [String(BigInt.asIntN(64, BigInt(`0x${hexOf(bytes, "")}`))), badge("int64")];
  }
  if (whole === 0) return badge("empty");
  return [view === "hex" ? hexOf(bytes, " ").trim() : textOf(bytes), whole > bytes.length && ["…", badge(size(whole))]];
}
