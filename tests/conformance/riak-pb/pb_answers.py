"""What Cellar answers in the scenarios that it need not pass as recorded."""

import copy

from pb_replay import OPAQUE, Json

EXEMPT_TAGS = {"crash", "quirk", "tombstone", "bignum", "hll-exact", "internal", "absent-remove"}


def reply(name: str, **fields: Json) -> Json:
    return {"response": {"name": name, "fields": fields}}


ERROR = reply("RpbErrorResp")
PONG = reply("RpbPingResp")
UPDATED = reply("DtUpdateResp")
# Where Riak had dropped the connection, the recording opens another.
STILL_CONNECTED = {"reconnect": False}

# For each scenario, what replaces parts of its steps, which count from zero.
DIFFERENT: dict[str, dict[int, Json]] = {
    "pb-garbled-payload": {1: PONG},
    "pb-missing-required-field": {0: ERROR},
    "pb-put-garbled-vclock": {2: STILL_CONNECTED},
    "pb-index-bad": {1: STILL_CONNECTED, 2: PONG},
    "pb-dt-empty-op": {1: STILL_CONNECTED},
    "pb-map-op-mismatch": {1: STILL_CONNECTED},
    "pb-gset-return-body": {0: reply("DtUpdateResp", gset_value=["a"]), 1: STILL_CONNECTED},
    "pb-counter-past-int64": {1: ERROR, 2: reply("DtUpdateResp", counter_value=2**63 - 2)},
    "pb-delete-deletedvclock": {
        2: reply("RpbGetResp") | {"save": {}},
        3: {
            "request": {
                "code": 11,
                "name": "RpbPutReq",
                "fields": {
                    "bucket": "${bucket}",
                    "key": "k",
                    "type": "siblings",
                    "content": {"value": "two", "content_type": "text/plain"},
                },
            }
        },
    },
    "pb-set-remove-no-context": {
        2: UPDATED,
        3: reply("DtFetchResp", context=OPAQUE, type="SET", value={"set_value": ["b", "c"]}),
    },
    "pb-map-remove": {3: UPDATED},
}

# The replies are the same kind of message, though Riak's errors here are timeouts and its partitions are a ring's.
AS_RECORDED = ["pb-preflist", "pb-set-garbled-context", "pb-set-empty-context"]


def is_exempt(scenario: Json) -> bool:
    return bool(EXEMPT_TAGS.intersection(scenario.get("tags", [])))


def for_cellar(scenario: Json) -> Json:
    patched = copy.deepcopy(scenario)
    for number, patch in DIFFERENT.get(scenario["name"], {}).items():
        patched["steps"][number] |= patch
    return patched
