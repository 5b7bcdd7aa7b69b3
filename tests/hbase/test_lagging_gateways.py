"""HBase expires fences and the records of tokens by its own clock, whatever a gateway's says."""

from pathlib import Path

from support.client import open_table, refused, token
from support.clock import DAY_MS, MINUTE_MS, shifted_clock
from support.data_types import Key
from support.process import Launch
from support.riak import Riak
from support.waiting import in_parallel

CLIENTS, INCREMENTS = 4, 30


def test_gateways_whose_clocks_stepped_back_lose_no_update(launch: Launch, bucket: str, tmp_path: Path) -> None:
    with shifted_clock(tmp_path) as clock:
        gateways = [launch()]
        clock.step(-3 * DAY_MS)
        gateways.append(launch())

    def count(client: int) -> None:
        with Riak(gateways[client % 2].riak_http_port) as riak:
            for _ in range(INCREMENTS):
                Key(riak, "counters", bucket).update({"increment": 1})

    in_parallel(CLIENTS, count)
    with Riak(gateways[0].riak_http_port) as riak:
        assert Key(riak, "counters", bucket).value() == CLIENTS * INCREMENTS


def test_a_token_whose_record_may_have_expired_is_refused(launch: Launch, tmp_path: Path) -> None:
    with shifted_clock(tmp_path) as clock:
        gateway = launch()
    clock.step(-60 * MINUTE_MS)
    with open_table(gateway.address) as table:
        gateway.enable_tokens(table.name)
        with refused("TIOError", "TokenExpired"):
            table.increment("r", "f:n", attributes=token(f"t1.{clock.now()}.sent an hour ago"))
        assert table.increment("r", "f:n", attributes=token()) == 1
