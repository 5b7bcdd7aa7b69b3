"""What reaches another site, and at what cost."""

import json
import random

from support.process import MIB
from support.riak import Riak, create_type
from support.sites import MISSING, await_streaming
from support.waiting import wait_until


def fill(site, key, count):
    for first in range(0, count, 10_000):
        site.update(key, add_all=[f"member-{number}" for number in range(first, min(count, first + 10_000))])


def size_of(site, key):
    return site.read(key, "?view=size").get("size")


def test_every_type_goes_both_ways(pair):
    eu, us, _ = pair
    create_type(eu.server, "hlls", datatype="hll")
    eu.update("hlls/k", add_all=["a", "b"])
    us.await_value("hlls/k", 2)
    for here, there, number in [(eu, us, 1), (us, eu, 2)]:
        here.update("counters/k", increment=5)
        here.update("sets/k", add=here.name)
        here.update("registers/k", assign=here.name)
        here.update("flags/k", **{"enable" if number == 1 else "disable": True})
        here.update("maps/k", update={"in_map": {"update": {"n_counter": 1, "r_register": here.name}}})
        here.update("hlls/k", add=here.name)
        there.await_value("counters/k", 5 * number)
        there.await_value("sets/k", ["eu", "us"][:number])
        there.await_value("registers/k", here.name)
        there.await_value("flags/k", number == 1)
        there.await_value("maps/k", {"in_map": {"n_counter": number, "r_register": here.name}})
        there.await_value("hlls/k", 2 + number)


def test_what_was_written_apart_is_merged(pair):
    eu, us, between = pair
    eu.update("sets/blind", add="x")
    eu.update("sets/seen", add="x")
    eu.update("sets/deleted", add_all=["a", "b"])
    eu.update("counters/deleted", increment=10)
    for key, value in [("blind", ["x"]), ("seen", ["x"]), ("deleted", ["a", "b"])]:
        us.await_value(f"sets/{key}", value)
    us.await_value("counters/deleted", 10)

    between.is_cut = True
    eu.update("sets/blind", remove="x")
    eu.update("sets/seen", remove="x", context=eu.read("sets/seen")["context"])
    eu.delete("sets/deleted")
    eu.delete("counters/deleted")
    eu.update("registers/k", assign="earlier")
    us.update("sets/blind", add_all=["x", "y"])
    us.update("sets/seen", add_all=["x", "y"])
    us.update("sets/deleted", add="e")
    us.update("counters/deleted", increment=3)
    us.update("registers/k", assign="later")
    between.is_cut = False

    for each in (eu, us):
        each.await_value("sets/blind", ["y"])
        each.await_value("sets/seen", ["x", "y"])
        each.await_value("sets/deleted", ["e"])
        each.await_value("counters/deleted", 3)
        each.await_value("registers/k", "later")


def test_siblings_that_together_pass_the_limits_can_be_replaced(site, wire):
    small = ("--memory", "128MiB")
    eu = site("eu", options=small)
    between = wire(eu)
    us = site("us", between, options=small)
    eu.send("PUT", "/buckets/b/props", {"props": {"allow_mult": True}}).expect(204)
    wait_until(lambda: us.send("GET", "/buckets/b/props").json()["props"]["allow_mult"], "the property")
    between.is_cut = True
    for each in (eu, us) * 3:
        with Riak(each.server.riak_http_port) as riak:
            riak.put("/buckets/b/keys/k", bytes(6 * MIB)).expect(204)
    between.is_cut = False

    def clock_at(each):
        return each.send("GET", "/buckets/b/keys/k").headers["X-Riak-Vclock"]

    wait_until(lambda: clock_at(eu) == clock_at(us), "all six siblings")
    with Riak(us.server.riak_http_port) as riak:
        riak.put("/buckets/b/keys/k", b"one", {"X-Riak-Vclock": clock_at(us)}).expect(204)
    wait_until(lambda: eu.send("GET", "/buckets/b/keys/k").body == b"one", "the replacement")


def test_concurrent_objects_become_siblings_with_their_indexes(pair):
    eu, us, between = pair
    eu.send("PUT", "/buckets/b/props", {"props": {"allow_mult": True}}).expect(204)
    wait_until(lambda: us.send("GET", "/buckets/b/props").json()["props"]["allow_mult"], "the property")
    values = {each.name: random.Random(each.name).randbytes(9 * MIB) for each in (eu, us)}

    between.is_cut = True
    for each in (eu, us):
        with Riak(each.server.riak_http_port) as riak:
            riak.put("/buckets/b/keys/k", values[each.name], {"x-riak-index-from_bin": each.name}).expect(204)
    between.is_cut = False

    def indexed(each):
        found = each.send("GET", "/buckets/b/index/from_bin/a/z?return_terms=true").json()["results"]
        return sorted(term for result in found for term in result)

    for each in (eu, us):
        wait_until(lambda each=each: indexed(each) == ["eu", "us"], "both siblings")
        both = each.send("GET", "/buckets/b/keys/k", accept="multipart/mixed").expect(300)
        assert all(value in both.body for value in values.values())
    us.send("PUT", "/buckets/b/keys/k", "one", x_riak_vclock=both.headers["X-Riak-Vclock"]).expect(204)
    wait_until(lambda: eu.send("GET", "/buckets/b/keys/k").body == b"one", "the resolved value")
    assert indexed(eu) == []
    eu.send("DELETE", "/buckets/b/keys/k").expect(204)
    wait_until(lambda: us.send("GET", "/buckets/b/keys/k").status == 404, "the delete")


def test_a_key_made_a_counter_at_one_site_and_an_object_at_another_stays_both(pair):
    eu, us, between = pair
    between.is_cut = True
    eu.send("PUT", "/buckets/b/props", {"props": {"allow_mult": True}}).expect(204)
    eu.send("POST", "/buckets/b/counters/k", "5000").expect(204)
    us.send("PUT", "/buckets/b/keys/k", "object").expect(204)
    between.is_cut = False
    for each in (eu, us):
        wait_until(lambda each=each: each.send("GET", "/buckets/b/counters/k").body == b"5000", "the counter")
        wait_until(lambda each=each: each.send("GET", "/buckets/b/keys/k").body == b"object", "the object")


def test_a_type_with_two_datatypes_is_reported_and_holds_up_nothing_else(pair):
    eu, us, between = pair
    between.is_cut = True
    create_type(eu.server, "t", datatype="set")
    create_type(us.server, "t", datatype="counter")
    # As a client does that writes back the properties that it has read. A bucket's are shared all the same.
    eu.send("PUT", f"/types/t/buckets/{eu.bucket}/props", {"props": {"datatype": "set", "n_val": 7}}).expect(204)
    eu.update("t/k", add="x")
    us.update("t/k", increment=1)
    between.is_cut = False
    for each, other in [(eu, us), (us, eu)]:
        wait_until(lambda: "another datatype" in (each.peers(other.name)[0]["problem"] or ""), "the problem")  # noqa: B023
    eu.update("sets/k", add="x")
    us.await_value("sets/k", ["x"])
    wait_until(lambda: b'"n_val":7' in us.send("GET", f"/types/t/buckets/{us.bucket}/props").body, "the properties")
    assert (eu.value("t/k"), us.value("t/k")) == (["x"], 1)


def test_one_add_to_a_large_set_passes_through_a_site_as_one_member(site, wire):
    first = site("first")
    fill(first, "sets/big", 50_000)
    wires = [wire(first)]
    middle = site("middle", wires[0])
    wires.append(wire(middle))
    last = site("last", wires[1])
    wait_until(lambda: size_of(last, "sets/big") == 50_000, "the set")
    for one, other in [(first, middle), (middle, last)]:
        await_streaming(one, other)

    def is_settled():
        return all(peer["queued_keys"] == 0 for each in (first, middle, last) for peer in each.status()["peers"])

    wait_until(is_settled, "the copies to end")
    whole = [each.carried for each in wires]
    first.update("sets/big", add="new")
    wait_until(lambda: last.read("sets/big", "?member=new")["present"], "the member")
    assert all(each.carried - before < before / 20 for each, before in zip(wires, whole, strict=True))
    assert first.await_peer("last", "indirect")


def test_a_change_survives_a_crash_before_it_is_sent(pair):
    eu, us, between = pair
    between.is_cut = True
    eu.update("sets/k", add="x")
    eu.update("counters/k", increment=1)
    eu.server.kill()
    eu.server.start()
    between.is_cut = False
    us.await_value("sets/k", ["x"])
    us.await_value("counters/k", 1)


def test_a_comparison_of_equal_sites_sends_next_to_nothing(site, wire):
    eu = site("eu")
    with Riak(eu.server.riak_http_port) as riak:
        for number in range(3000):
            riak.post(eu.path(f"counters/{number}"), {"increment": 1}).expect(204)
    between = wire(eu)
    us = site("us", between)
    await_streaming(eu, us)
    assert len(json.loads(us.send("GET", "/types/counters/buckets/b/keys?keys=true").body)["keys"]) == 3000

    # After a crash everything is compared again.
    whole = between.carried
    eu.server.kill()
    eu.server.start()
    await_streaming(eu, us)
    assert between.carried - whole < whole / 4


def test_deleted_keys_are_forgotten_once_every_site_has_heard(site, wire):
    eu = site("eu")
    us = site("us", wire(eu))
    far = wire(us)
    asia = site("asia", far)
    eu.update("sets/k", add_all=["a", "b"])
    eu.update("sets/k", remove="a")
    eu.update("maps/k", update={"n_counter": 1, "s_set": {"add": "x"}})
    asia.await_value("sets/k", ["b"])
    asia.await_value("maps/k", {"n_counter": 1, "s_set": ["x"]})
    eu.await_peer("asia", "indirect")

    far.is_cut = True
    eu.delete("sets/k")
    eu.delete("maps/k")
    us.await_value("sets/k", MISSING)
    wait_until(lambda: us.status()["uncollected_keys"] > 0, "the collector")
    assert not eu.is_forgotten("sets/k")

    far.is_cut = False
    for each in (eu, us, asia):
        for key in ("sets/k", "maps/k"):
            wait_until(lambda: each.is_forgotten(key), f"{each.name} to forget {key}")  # noqa: B023
    asia.update("sets/k", add="a")
    eu.await_value("sets/k", ["a"])


def test_a_register_must_leave_room_for_those_of_other_sites(pair):
    eu, _, _ = pair
    eu.send("POST", eu.path("registers/k"), {"assign": "x" * MIB}).expect(413, "with peers")


def test_waiting_for_a_call_is_not_logged_as_slow(site, wire):
    eu = site("eu", options=("--slow-ms", "1"))
    us = site("us", wire(eu))
    await_streaming(eu, us)
    eu.update("counters/k", increment=1)
    us.await_value("counters/k", 1)
    eu.server.stop()
    assert "slow admin replicate" not in eu.server.log.read_text()


def test_large_registers_from_before_the_sites_met_are_merged(site, wire):
    eu, us = site("eu"), site("us")
    for each in (eu, us):
        each.update("registers/k", assign=each.name * 3 * MIB)
    us.server.options += ("--peer", wire(eu).address)
    us.server.restart()
    await_streaming(eu, us)
    assert eu.value("registers/k") == us.value("registers/k") == "us" * 3 * MIB


def test_scattered_changes_that_no_one_write_could_make_arrive(site, wire):
    small = ("--memory", "128MiB")
    eu = site("eu", options=small)
    between = wire(eu)
    us = site("us", between, options=small)
    noise = random.Random(0)
    for first in range(0, 12_000, 500):
        eu.update(
            "sets/k", add_all=[f"{number:06}{noise.randbytes(2000).hex()}" for number in range(first, first + 500)]
        )
    wait_until(lambda: size_of(us, "sets/k") == 12_000, "the set")
    await_streaming(eu, us)

    between.is_cut = True
    for first in range(0, 12_000, 1000):
        eu.update("sets/k", add_all=[f"{number:06}z" for number in range(first, first + 1000)])
    between.is_cut = False
    wait_until(lambda: size_of(us, "sets/k") == 24_000, "the adds")
