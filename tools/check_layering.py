"""Checks that the includes under a source folder follow the layering."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# What each layer may include besides itself.
LAYERS: dict[str, set[str]] = {
    "base": set(),
    "monitor": {"base"},
    "model": {"base"},
    "crdt": {"base", "model"},
    "engine": {"base", "monitor", "model"},
    "service": {"base", "monitor", "model", "crdt", "engine"},
    "net": {"base", "monitor", "model"},
    "protocol": {"base", "monitor", "model", "crdt", "service", "net"},
    "cli": {"base", "monitor", "model", "crdt", "engine", "service", "net", "protocol"},
}

# Each subfolder of these layers is one implementation, known only to itself and to the layer that wires them up.
PLUGGABLE_LAYERS = {"engine", "protocol"}
WIRING_LAYER = "cli"
# What such an implementation may include besides.
EXTRA_LAYERS: dict[str, set[str]] = {"engine/hbase": {"net"}}

# Headers that are slow to compile or would leak a dependency: (header pattern, includer pattern, the latter in words).
CONFINED_HEADERS = [
    (r"rocksdb/.*", r"engine/embedded/.*", "engine/embedded/"),
    (r"boost/(asio|beast)\b.*|net/internal/.*", r"net/.*\.cc|net/internal/.*", "net/internal/ and net's .cc files"),
    (r"thrift/.*|(.*/)?(hbase\d_\w+|Hbase|THBaseService)\.(h|tcc)", r"protocol/thrift/.*", "protocol/thrift/"),
    # The other protocols go through UserServices, which checks rights.
    (r"service/services\.h", r"(service|cli|protocol/admin)/.*", "service/, cli/ and protocol/admin/"),
]

INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(includer: PurePosixPath, header: PurePosixPath) -> str | None:
    """Says why `includer` may not include `header`, if so. Both are relative to the source folder."""
    for header_pattern, includer_pattern, place in CONFINED_HEADERS:
        if re.fullmatch(header_pattern, str(header)) and not re.fullmatch(includer_pattern, str(includer)):
            return f"it is allowed only in {place}"
    layer, header_layer = includer.parts[0], header.parts[0]
    if header_layer not in LAYERS:
        return None
    allowed = LAYERS[layer] | EXTRA_LAYERS.get("/".join(includer.parts[:2]), set())
    if header_layer != layer and header_layer not in allowed:
        return f"{layer} may not depend on {header_layer}"
    if header_layer in PLUGGABLE_LAYERS and len(header.parts) > 2 and layer != WIRING_LAYER:
        implementation = PurePosixPath(*header.parts[:2])
        if not includer.is_relative_to(implementation):
            return f"it is private to {implementation}/"
    return None


def check_file(root: Path, file: Path) -> Iterator[str]:
    includer = PurePosixPath(file.relative_to(root))
    if includer.parts[0] not in LAYERS:
        yield f"{file}: is in no known layer; move it, or add the layer to {Path(__file__).name}"
        return
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
        if not (match := INCLUDE.match(line)):
            continue
        header = PurePosixPath(match[1])
        # A path relative to the includer would slip past every other rule.
        if ".." in header.parts or ('"' in match[0] and (file.parent / header).is_file()):
            yield f"{file}:{number}: write {header} relative to {root}/"
        elif reason := objection(includer, header):
            yield f"{file}:{number}: cannot include {header}: {reason}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder that holds the layers")
    root: Path = parser.parse_args().root
    files = sorted(path for path in root.rglob("*") if path.suffix in {".h", ".cc"})
    if not files:
        parser.error(f"no C++ files under {root}")
    problems = [problem for file in files for problem in check_file(root, file)]
    for problem in problems:
        print(problem)
    print(f"layering: {len(problems)} problems in {len(files)} files")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
