"""What a browser sends for another site's page is refused, even with the login that it remembers."""

import pytest

from support.client import unique_name
from support.rest import RAW
from support.security import Http, Secured

PATHS = {"rest_port": "/version", "riak_http_port": "/ping", "admin_port": "/bucket-types"}


@pytest.mark.parametrize("port", [*PATHS, "port"])
@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://example.com"},
        {"origin": "null"},
        {"host": "rebound.example.com"},
        {"sec_fetch_site": "cross-site", "sec_fetch_dest": "script"},
        {"sec_fetch_site": "same-site", "sec_fetch_dest": "iframe"},
    ],
    ids=str,
)
def test_a_page_is_refused(secured: Secured, port: str, headers: dict[str, str]) -> None:
    with Http(getattr(secured.server, port), "root") as browser:
        reply = browser("GET" if port in PATHS else "POST", PATHS.get(port, "/"), **headers)
    assert reply.status == 403
    assert b"web page" in reply.body


def test_a_person_may_type_any_address_and_follow_a_link_to_the_front_page(secured: Secured) -> None:
    link = {"sec_fetch_site": "cross-site", "sec_fetch_dest": "document"}
    with secured.rest("root") as browser:
        browser("GET", f"/{secured.table}/r", sec_fetch_site="none").expect(200)
        browser("GET", "/", **link).expect(200)
        browser("GET", f"/{secured.table}/r", **link).expect(403)


def test_what_clients_stored_is_served_inert(secured: Secured) -> None:
    page, name = b"<script>fetch('/')</script>", unique_name()
    key, cell = f"/types/{secured.objects}/buckets/{name}/keys/k", f"/{secured.table}/{name}/f:q"
    with secured.riak("editor") as riak, secured.rest("editor") as rest:
        rest("PUT", cell, page, content_type=RAW).expect(200)
        replies = [riak("PUT", f"{key}?returnbody=true", page, content_type="text/html"), riak("GET", key)]
        for reply in [*replies, rest("GET", cell, accept=RAW)]:
            assert reply.body == page
            assert reply.headers["Content-Security-Policy"] == "sandbox"
            assert reply.headers["Cross-Origin-Resource-Policy"] == "same-origin"
