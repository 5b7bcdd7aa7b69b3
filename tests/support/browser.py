"""Headless Chromium, which can reach nothing but loopback."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from support.process import HOST, Server
from support.waiting import wait_until


def start_chromium() -> webdriver.Chrome:
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.fail("Chromium or its driver is missing; `./run test` installs them")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ("headless", "disable-gpu", "disable-quic", "disable-component-update", "no-proxy-server"):
        options.add_argument(f"--{flag}")
    options.add_argument(f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}")
    options.add_argument("--window-size=1280,900")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Console:
    """The console as a user sees it. Cards go by their titles."""

    def __init__(self, browser: webdriver.Chrome) -> None:
        self.browser = browser

    def open(self, server: Server, page: str = "") -> None:
        self.browser.get(f"http://{HOST}:{server.admin_port}/{page}")

    def click(self, text: str) -> None:
        wait_until(lambda: self.browser.find_elements(By.LINK_TEXT, text), f"the link {text}")[0].click()

    def search(self, **fields: str) -> None:
        for name, value in fields.items():
            control = self.browser.find_element(By.NAME, name)
            if control.tag_name == "input":
                control.clear()
            control.send_keys(value)
        self.browser.find_element(By.TAG_NAME, "button").click()

    def text(self, selector: str) -> str:
        return str(
            self.browser.execute_script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)
        )

    def lines(self, card: str) -> list[list[str]]:
        script = (
            "return [...document.querySelectorAll(arguments[0])].map((tr) => [...tr.cells].map((td) => td.innerText))"
        )
        return list(self.browser.execute_script(script, f'[aria-label="{card}"] tbody tr'))

    def await_lines(self, card: str, expected: list[list[str]]) -> None:
        """Until the card's lines start with these cells."""

        def shown() -> list[list[str]]:
            return [line[: len(expected[0])] for line in self.lines(card)]

        try:
            wait_until(lambda: shown() == expected, f"the card {card}")
        except AssertionError:
            assert shown() == expected, self.text("main")

    def await_text(self, selector: str, part: str) -> None:
        wait_until(lambda: part in self.text(selector), f"{selector} to say {part}")

    def complaints(self) -> list[str]:
        """Exceptions and breaches of the content policy since the last call. A refused request is neither."""
        return [entry["message"] for entry in self.browser.get_log("browser") if entry["source"] != "network"]
