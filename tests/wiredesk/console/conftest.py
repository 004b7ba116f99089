import shutil
import uuid

import pytest
from playwright.sync_api import expect

from tests.support.servers import RedisServer
from tests.wiredesk.console.client import chromium, served


@pytest.fixture(scope="module")
def console(kafka):
    """A whole deployment."""
    prefix = f"console-{uuid.uuid4().hex[:8]}"
    options = ["--kafka", kafka.address, "--prefix", prefix]
    with RedisServer() as redis, served(*options, "--redis", redis.url) as client:
        client.prefix, client.options, client.redis = prefix, options, redis
        yield client


@pytest.fixture(scope="module")
def browser(need):
    if not shutil.which("chromium"):
        need("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A script's error, or a breach of the content security policy, fails the test."""
    page, errors = browser.new_page(viewport={"width": 1300, "height": 1400}), []
    page.on("pageerror", errors.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
    yield page
    page.close()
    assert not errors
