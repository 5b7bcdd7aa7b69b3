import subprocess
import sys
from pathlib import Path

import pytest

CHECKER = Path(__file__).with_name("check_layering.py")


def check(root, includer, header):
    file = root / includer
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#include {header}\n")
    return subprocess.run([sys.executable, CHECKER, root], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("includer", "header"),
    [
        ("base/clock.h", "<chrono>"),
        ("model/cell.cc", '"model/cell.h"'),
        ("service/tables.h", '"engine/engine.h"'),
        ("engine/embedded/store.h", "<rocksdb/db.h>"),
        ("engine/hbase/cluster.h", '"net/address.h"'),
        ("net/server.cc", "<boost/asio.hpp>"),
        ("net/internal/socket.h", "<boost/beast/core.hpp>"),
        ("protocol/thrift/calls.cc", '"hbase1_types.h"'),
        ("protocol/thrift/v1/calls.cc", '"protocol/thrift/codec.h"'),
        ("cli/main.cc", '"engine/embedded/open.h"'),
    ],
)
def test_accepts(tmp_path, includer, header):
    assert check(tmp_path, includer, header).returncode == 0


@pytest.mark.parametrize(
    ("includer", "header", "reason"),
    [
        ("base/clock.h", '"model/cell.h"', "base may not depend on model"),
        ("engine/embedded/store.h", '"net/address.h"', "engine may not depend on net"),
        ("protocol/rest/rows.cc", "<engine/engine.h>", "protocol may not depend on engine"),
        ("service/tables.cc", '"engine/embedded/store.h"', "private to engine/embedded/"),
        ("engine/engine.h", '"engine/hbase/client.h"', "private to engine/hbase/"),
        ("protocol/rest/rows.cc", '"protocol/thrift/codec.h"', "private to protocol/thrift/"),
        ("cli/main.cc", "<rocksdb/db.h>", "only in engine/embedded/"),
        ("net/server.h", "<boost/asio/io_context.hpp>", "only in net/internal/"),
        ("net/server.h", '"net/internal/socket.h"', "only in net/internal/"),
        ("service/tables.cc", "<thrift/Thrift.h>", "only in protocol/thrift/"),
        ("cli/main.cc", '"hbase2_types.h"', "only in protocol/thrift/"),
        ("model/cell.cc", '"../engine/engine.h"', "relative to"),
        ("model/cell.h", '"cell.h"', "relative to"),
        ("misc/things.h", "<string>", "no known layer"),
    ],
)
def test_rejects(tmp_path, includer, header, reason):
    result = check(tmp_path, includer, header)
    assert result.returncode == 1
    assert includer in result.stdout
    assert reason in result.stdout
