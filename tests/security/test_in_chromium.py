"""A real browser that remembers a login, and visits a page on another port."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest

from support.browser import start_chromium
from support.client import unique_name
from support.process import HOST
from support.security import Secured, password_of

pytestmark = pytest.mark.embedded_only("requests are refused before they reach an engine")

TRY_EVERYTHING = """
const [keys, done] = arguments;
const load = (tag, key) => new Promise((resolve) => {
  const element = Object.assign(document.createElement(tag), { src: `${keys}/${key}` });
  element.onload = () => resolve("loaded");
  element.onerror = () => resolve("failed");
  document.body.append(element);
});
const read = fetch(`${keys}/script`, { credentials: "include" }).then(() => "read", () => "failed");
const write = fetch(`${keys}/planted`, { method: "POST", body: "x", mode: "no-cors", credentials: "include" });
const outcomes = [load("script", "script"), load("img", "image"), read];
write.catch(String).then(() => Promise.all(outcomes)).then(done);
"""


def test_no_page_can_use_the_login_that_the_browser_remembers(secured: Secured, tmp_path: Path) -> None:
    keys = f"/types/{secured.objects}/buckets/{unique_name()}/keys"
    authority = f"{HOST}:{secured.server.riak_http_port}"
    stored = {
        "page": ("text/html", b"<title>inert</title><script>document.title = 'ran'</script>"),
        "script": ("text/javascript", b"window.secret = 1"),
        "image": ("image/svg+xml", b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
    }
    with (
        secured.riak("editor") as riak,
        ThreadingHTTPServer((HOST, 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other_site,
        start_chromium() as browser,
    ):
        for key, (kind, value) in stored.items():
            riak("PUT", f"{keys}/{key}", value, content_type=kind).expect(204)
        browser.get(f"http://editor:{quote(password_of('editor'))}@{authority}/ping")
        browser.get(f"http://{authority}{keys}/page")
        assert browser.title == "inert"

        threading.Thread(target=other_site.serve_forever, daemon=True).start()
        try:
            browser.get(f"http://{HOST}:{other_site.server_port}/")
            assert browser.execute_async_script(TRY_EVERYTHING, f"http://{authority}{keys}") == ["failed"] * 3
        finally:
            other_site.shutdown()
        assert riak("GET", f"{keys}/planted").status == 404
