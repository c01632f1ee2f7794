"""Runs floatproof, and opens the page that it writes in a real browser."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[4]
BINARY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/floatproof"
# They keep the browser itself off the network.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        stop = pytest.fail if os.getenv("FLOATPROOF_REQUIRE_BROWSER") else pytest.skip
        stop("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="session")
def shared_page(browser):
    """A page takes longer to start than most tests take."""
    return browser.new_page()


@pytest.fixture
def floatproof(tmp_path):
    """Writes some files, runs a command on them, and gives the path of its report."""

    def run(words, files=None, form="html"):
        for name, text in (files or {}).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        report = tmp_path / f"report.{form}"
        command = [BINARY, *words.split(), "--format", form, "--output", report]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert report.exists(), done.stderr
        return report

    return run


@pytest.fixture
def visit(shared_page):
    """Opens a report. Any request but for the file, error or dialog fails the test."""
    page, opened, requests, faults = shared_page, set(), set(), []
    listeners = {
        "request": lambda request: requests.add(request.url),
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_report(path, scheme="light", width=1280):
        opened.add(path.as_uri())
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    open_report.faults = faults
    yield open_report
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert requests == opened
    assert not faults
