"""The console, in Chromium."""

import http.server
import threading
from urllib.parse import quote, urlencode

import pytest

from support.browser import Console, start_chromium
from support.client import Table, open_table, pack
from support.process import HOST
from support.rest import Rest
from support.security import Secured, password_of
from support.waiting import wait_until

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture(scope="module")
def browser():
    with start_chromium() as chromium:
        yield chromium


@pytest.fixture
def console(browser):
    console = Console(browser)
    yield console
    browser.get("about:blank")
    assert console.complaints() == []


def page_of(name, **parameters):
    return f"console/#{name}?{urlencode(parameters)}"


def test_the_overview_follows_the_load_and_leads_to_the_hottest_row(console, own):
    with open_table(own.address) as table:
        table.put("hot", {"f:q": "v"})
        console.open(own)

        def is_charted():
            for number in range(100):
                table.get("hot" if number % 4 else f"cold{number}")
            return "Thrift" in console.text('[aria-label="Requests per second"]') and console.lines("Hottest rows")

        wait_until(is_charted, "the load to show")
    assert console.lines("Hottest rows")[0][0] == f"hot{table.name}"
    assert console.lines("Busiest operations")[0][0] == "getthrift2"
    assert "p99" in console.text('[aria-label="Latency"]')
    assert "of 1 GiB" in console.text('[aria-label="Memory"]')
    widths = console.browser.execute_script("return [...document.querySelectorAll('path')].map((p) => p.getBBox().x)")
    assert [width > 0 for width in widths] == [True] * 3
    asked = console.browser.execute_script("return performance.getEntriesByType('resource').map(({ name }) => name)")
    assert {name.split("/")[2] for name in asked} == {f"{HOST}:{own.admin_port}"}
    console.click("hot")
    console.await_lines("Rows", [["hot", "f:q", "v"]])
    own.stop()
    console.await_text("#status", "No answer")


def test_quantiles_are_interpolated_from_what_happened_between_two_scrapes(console, server):
    def scrape(*counts):
        bounds = ("0.001", "0.002", "+Inf")
        line = 'cellar_request_duration_seconds_bucket{{protocol="rest",le="{}"}} {}'
        return "\n".join(line.format(*pair) for pair in zip(bounds, counts, strict=True))

    console.open(server)
    script = """const period = new Period(new Scrape(arguments[0]), new Scrape(arguments[1]));
        return [0.25, 0.7, 0.99].map((share) => period.quantile(share))"""
    found = console.browser.execute_script(script, scrape(1000, 1000, 1000), scrape(1050, 1090, 1100))
    assert found == pytest.approx([0.0005, 0.0015, 0.002])


def test_a_table_shows_its_schema_versions_and_filtered_rows(console, server, thrift2):
    table = Table.create(thrift2, {"name": "f", "maxVersions": 3}, {"name": "g", "timeToLive": 7200})
    for timestamp, city in ((1, "Oslo"), (2, "Malm\xc3\xb6")):
        table.put("ann", {"f:city": city}, timestamp=timestamp)
    table.put("bo", {"f:city": "Lima", "g:n": pack(-5)})
    console.open(server)
    console.click("Tables")
    console.click(table.name)
    console.await_lines("Schema", [["f", "3", "for ever"], ["g", "1", "2 h"]])
    console.await_lines("Rows", [["ann", "f:city", "Malmö"], ["bo", "f:city", "Lima"], ["", "g:n", "-5int64"]])
    console.search(prefix="a", versions="3")
    console.await_lines("Rows", [["ann", "f:city", "Malmö", "2"], ["", "", "Oslo", "1"]])
    console.search(prefix="", filter="ValueFilter(=, 'substring:im')", view="hex")
    console.await_lines("Rows", [["bo", "f:city", "4c 69 6d 61"]])
    console.search(filter="", columns="g", view="text")
    console.await_lines("Rows", [["bo", "g:n", r"\xff" * 7 + r"\xfb"]])
    console.search(filter="Nonsense(")
    console.await_text("[role=alert]", "bad filter")
    table.disable()
    console.search(filter="")
    console.await_text("[role=alert]", "disabled")


def test_pages_go_on_from_binary_keys(console, server, table):
    table.put_rows({f"\xff\\+&{number:02}": {"f:q": "v"} for number in range(52)})
    console.open(server, page_of("tables", table=table.name))
    console.await_lines("Rows", [[rf"\xff\\+&{number:02}"] for number in range(50)])
    console.click("Next page")
    console.await_lines("Rows", [[r"\xff\\+&50"], [r"\xff\\+&51"]])


def test_wide_rows_and_large_values_are_cut_and_say_so(console, server, table):
    table.put("large", {"f:q": "x" * (2 << 20)})
    table.put("wide", {f"f:{number:03}": "v" for number in range(300)})
    console.open(server, page_of("tables", table=table.name))
    large, *wide, last = wait_until(lambda: console.lines("Rows"), "the rows")
    assert large[2] == "x" * 1024 + "…2 MiB"
    assert len(wide) == 200
    assert "more cells" in last[2]


def test_data_types_are_browsed_from_type_to_value(console, riak_server, riak, bucket):
    inner = {"update": {"dark_flag": "enable"}}
    update = {"n_counter": 2**62 + 1, "prefs_map": inner, "tags_set": {"add_all": ["tea"]}}
    riak.post(f"/types/maps/buckets/{bucket}/datatypes/ann", {"update": update}).expect(204)
    console.open(riak_server)
    for text in ("Data types", "maps", bucket, "ann"):
        console.click(text)
    lines = [["ncounter", str(2**62 + 1)], ["prefsmap", ""], ["darkflag", "true"], ["tagsset", ""], ["", "tea"]]
    console.await_lines("Value", lines)

    members = [f"{number:04}" for number in range(5000)]
    riak.post(f"/types/sets/buckets/{bucket}/datatypes/large", {"add_all": members}).expect(204)
    console.open(riak_server, page_of("types", type="sets", bucket=bucket, key="large"))
    console.await_lines("Value", [[member] for member in members[:500]])
    assert "first 500" in console.text(".note")

    for value in ("one", "two"):
        riak.put(f"/types/siblings/buckets/{bucket}/keys/k", value).expect(204)
    console.open(riak_server, page_of("types", type="siblings", bucket=bucket, key="k"))
    console.await_lines("Value", [["one", "text/plain"], ["two", "text/plain"]])

    riak.put(f"/buckets/{bucket}/props", {"props": {"allow_mult": True}}).expect(204)
    riak.post(f"/buckets/{bucket}/counters/old", "7").expect(204)
    console.open(riak_server, page_of("types", type="default", bucket=bucket, key="old"))
    console.await_lines("Value", [["7"]])
    console.open(riak_server, page_of("types", type="sets", bucket=bucket, key="missing"))
    console.await_text("[role=alert]", "no such key")


def test_keys_come_in_pages_and_by_prefix(console, server, riak, bucket):
    keys = [f"k{number:03}" for number in range(102)]
    for key in keys:
        riak.put(f"/buckets/{bucket}/keys/{key}", "v").expect(204)
    console.open(server, page_of("types", type="default", bucket=bucket))
    console.await_lines("Keys", [[key] for key in keys[:100]])
    console.click("Next page")
    console.await_lines("Keys", [["k100"], ["k101"]])
    console.search(prefix="k05")
    console.await_lines("Keys", [[key] for key in keys[50:60]])


def test_stored_text_stays_text(console, server, table, riak, bucket):
    table.put(MARKUP, {f"f:{MARKUP}": f"{MARKUP}\n\xe2\x80\xae"})
    riak.post(f"/types/sets/buckets/{bucket}/datatypes/%3Cb%3E", {"add_all": [MARKUP]}).expect(204)
    console.open(server, page_of("tables", table=table.name, prefix=MARKUP))
    console.await_lines("Rows", [[MARKUP, f"f:{MARKUP}", MARKUP + r"\x0a\xe2\x80\xae"]])
    console.open(server, page_of("types", type="sets", bucket=bucket))
    console.click("<b>")
    console.await_lines("Value", [[MARKUP]])
    console.open(server, page_of("tables", table=MARKUP))
    console.await_text("[role=alert]", "<img src=x")
    assert console.browser.title == "Tables · Cellar"
    # Nor could a slip in the console's own code turn it into markup.
    slip = "try { document.body.innerHTML = arguments[0] } catch (failure) { return failure.message }"
    assert "TrustedHTML" in console.browser.execute_script(slip, MARKUP)
    assert all("TrustedHTML" in complaint for complaint in console.complaints())


def test_connections_show_who_does_what(console, own):
    with Rest(own.rest_port) as rest:
        for _ in range(3):
            rest.get("/version").expect(200)
        console.open(own, page_of("connections"))
        address = f"{HOST}:{rest.connection.sock.getsockname()[1]}"
        lines = wait_until(lambda: console.lines("Connections"), "the connections")
        assert [address, "rest", "get_version", "3"] in [line[:4] for line in lines]
    wait_until(lambda: address not in console.text('[aria-label="Connections"]'), "the connection to go")


def test_peers_are_shown_as_the_server_reports_them(console, server):
    console.open(server, page_of("peers"))
    console.await_text('[aria-label="Peers"]', "no other site")
    peers = [
        {"name": "us", "address": "us.example:9095", "state": "streaming", "lag_seconds": 0.012, "problem": None},
        {"name": "jp", "address": None, "state": "refused", "lag_seconds": None, "problem": MARKUP},
    ]
    answer_for_sites = """const [sites, real] = [JSON.stringify(arguments[0]), fetch];
        window.fetch = async (url, options) => (url.pathname === '/sites' ? new Response(sites) : real(url, options))"""
    console.browser.execute_script(answer_for_sites, {"site": "eu", "peers": peers})
    dash = "\N{EN DASH}"
    lines = [["us", "us.example:9095", "streaming", "12 ms", ""], ["jp", dash, "refused", dash, MARKUP]]
    console.await_lines("Peers", lines)


def test_a_live_peer_is_shown(console, launch):
    eu = launch("--site", "eu", embedded=True)
    address = f"{HOST}:{eu.admin_port}"
    console.open(launch("--site", "us", "--peer", address, embedded=True), page_of("peers"))
    wait_until(lambda: [line[:3] for line in console.lines("Peers")] == [["eu", address, "streaming"]], "the peer")


def test_the_console_works_for_an_admin_who_has_logged_in(console, tmp_path):
    secured = Secured(tmp_path)
    try:
        console.browser.get(f"http://root:{quote(password_of('root'))}@{HOST}:{secured.server.admin_port}/")
        console.await_text('[aria-label="Memory"]', "of 1 GiB")
        console.click("Tables")
        console.click(secured.table)
        wait_until(lambda: console.lines("Rows"), "the rows")
    finally:
        secured.server.kill()


def test_another_page_can_neither_frame_nor_read_the_console(console, server):
    admin = f"http://{HOST}:{server.admin_port}"

    class OtherPage(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n<!doctype html><iframe src={admin}/console/></iframe>".encode())

    with http.server.ThreadingHTTPServer((HOST, 0), OtherPage) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        console.browser.get(f"http://{HOST}:{other.server_port}/")
        other.shutdown()
    read = "return fetch(arguments[0]).then(() => 'read', () => 'refused')"
    assert console.browser.execute_script(read, f"{admin}/console/api/tables") == "refused"
    console.browser.switch_to.frame(0)
    assert "web page" in console.text("body")
    # For the browsers that do not say which page asks.
    with Rest(server.admin_port) as plain:
        assert "frame-ancestors 'none'" in plain.get("/console/").headers["Content-Security-Policy"]
    console.browser.get("about:blank")
    console.complaints()


def test_the_console_only_reads_and_only_for_its_own_pages(server):
    for path in ("/console/", "/console/api/tables", "/metrics"):
        for headers in ({"origin": "http://page.example"}, {"host": "rebound.example"}):
            with Rest(server.admin_port) as admin:
                admin.get(path, **headers).expect(403)
        with Rest(server.admin_port) as admin:
            admin.get(path).expect(200)
            admin.send("POST", path).expect(405)
