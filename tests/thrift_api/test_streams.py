"""How the bytes of calls are split or joined on a connection does not matter."""

import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.client import Json, Table, column, noise, pack, tput, unpack, values_of
from support.process import MIB, Server
from support.raw import RawConnection
from wire import MODES

pytestmark = pytest.mark.parametrize("mode", MODES)


def increment_args(table: Table) -> Json:
    return {"table": table.name, "tincrement": {"row": "r", "columns": [column("f:n")]}}


def test_calls_sent_a_byte_at_a_time(server: Server, table: Table, mode: str) -> None:
    values = {"f:a": "1", "g:b": noise(1, 150)}
    with RawConnection(server.port, mode) as connection:
        for row in ("first", "second"):
            for byte in connection.request("put", {"table": table.name, "tput": tput(row, values)}):
                connection.socket.sendall(bytes([byte]))
                time.sleep(0.0002)  # Or the server would read many at once.
            assert connection.receive("put") == {"result": None}
    assert table.contents() == {"first": values, "second": values}


def test_a_large_call_sent_in_small_pieces(server: Server, table: Table, mode: str) -> None:
    values = {f"f:{number}": str(number) for number in range(10_000)}
    sizes = random.Random(2)
    with RawConnection(server.port, mode) as connection:
        request = memoryview(connection.request("put", {"table": table.name, "tput": tput("r", values)}))
        while request:
            request = request[connection.socket.send(request[: sizes.randint(1, 20)]) :]
        assert connection.receive("put") == {"result": None}
    assert table.get("r") == values


def test_pipelined_calls_take_effect_and_are_answered_in_order(server: Server, table: Table, mode: str) -> None:
    rounds = range(100)
    with RawConnection(server.port, mode) as connection:
        requests = []
        for n in rounds:
            requests.append(connection.request("put", {"table": table.name, "tput": tput("r", {"f:a": str(n)})}, n))
            requests.append(connection.request("get", {"table": table.name, "tget": {"row": "r"}}, n))
            requests.append(connection.request("get", {"table": "missing", "tget": {"row": "r"}}, n))
        connection.socket.sendall(b"".join(requests))
        for n in rounds:
            assert connection.receive("put", n) == {"result": None}
            assert values_of(connection.receive("get", n)["result"]) == {"f:a": str(n)}
            assert connection.receive("get", n)["throws"] == "TIOError"


def test_pipelined_writes_each_get_their_own_answer(server: Server, table: Table, mode: str) -> None:
    rounds = range(150)
    target = {"table": table.name}
    with RawConnection(server.port, mode) as connection:
        requests = []
        for n in rounds:
            check = (
                target | column("f:n") | {"row": "r", "value": pack(2 * (n // 2)), "tput": tput("r", {"g:n": str(n)})}
            )
            requests += [
                connection.request("checkAndPut", check, n),
                connection.request("increment", increment_args(table), n),
                connection.request("put", target | {"tput": tput("r", {"missing:a": ""})}, n),
            ]
            if n % 50 == 0:
                requests.append(connection.request("put", {"table": "missing", "tput": tput("r", {"f:a": ""})}, n))
                requests.append(connection.request("put", target | {"tput": tput("", {"f:a": ""})}, n))
        connection.socket.sendall(b"".join(requests))
        for n in rounds:
            assert connection.receive("checkAndPut", n) == {"result": n > 0 and n % 2 == 0}
            assert unpack(values_of(connection.receive("increment", n)["result"])["f:n"]) == n + 1
            assert "NoSuchColumnFamily" in connection.receive("put", n)["message"]
            if n % 50 == 0:
                assert "TableNotFound" in connection.receive("put", n)["message"]
                assert "row key is empty" in connection.receive("put", n)["message"]
    assert table.get("r") == {"f:n": pack(150), "g:n": "148"}


def test_pipelined_replies_larger_than_the_socket_buffers(server: Server, table: Table, mode: str) -> None:
    value = noise(3, MIB)
    table.put("r", {"f:a": value})
    with RawConnection(server.port, mode) as connection, ThreadPoolExecutor(1) as sender:
        requests = [connection.request("get", {"table": table.name, "tget": {"row": "r"}}, n) for n in range(30)]
        sent = sender.submit(connection.socket.sendall, b"".join(requests))
        intact = [values_of(connection.receive("get", n)["result"]) == {"f:a": value} for n in range(30)]
        sent.result()
    assert all(intact)


def test_calls_are_answered_after_the_client_half_closes(server: Server, table: Table, mode: str) -> None:
    with RawConnection(server.port, mode) as connection:
        connection.socket.sendall(
            b"".join(connection.request("increment", increment_args(table), n) for n in range(50))
        )
        connection.socket.shutdown(socket.SHUT_WR)
        totals = [unpack(values_of(connection.receive("increment", n)["result"])["f:n"]) for n in range(50)]
        assert totals == list(range(1, 51))
        assert connection.read_until_closed() == b""


def test_a_call_cut_short_has_no_effect(server: Server, table: Table, mode: str) -> None:
    with RawConnection(server.port, mode) as connection:
        request = connection.request("increment", increment_args(table))
        connection.socket.sendall(request + request[:-1])
        connection.socket.shutdown(socket.SHUT_WR)
        assert "result" in connection.receive("increment")
        connection.read_until_closed()
    assert unpack(table.get("r")["f:n"]) == 1


def test_a_client_that_leaves_before_its_reply_harms_nobody(server: Server, table: Table, mode: str) -> None:
    table.put_rows({str(n): {"f:a": noise(n, MIB)} for n in range(8)})
    for _ in range(5):
        with RawConnection(server.port, mode) as connection:
            connection.send("getScannerResults", {"table": table.name, "tscan": {}, "numRows": 8})
            assert connection.stream.read(1)
    assert len(table.scan()) == 8
