import pytest

from tests.e2e.emulator import running


@pytest.fixture
def webhook_url():
    """Where the emulator delivers the App's webhooks. A test module overrides it to receive them."""
    return ""


@pytest.fixture
def emulator(webhook_url):
    with running(webhook_url) as started:
        yield started
