import os
import shutil
import uuid

import pytest
from hypothesis import settings

from tests.support.data import DATA
from tests.support.servers import KafkaServer, RedisServer, Unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

if not shutil.which("nvidia-smi"):
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads this when it is imported.

for name in [name for name in os.environ if name.startswith("WIREDESK_")]:
    del os.environ[name]  # A developer's own deployment is no place for tests.


def unavailable(why):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(why))


@pytest.fixture(scope="session")
def need():
    """Skips for want of a program, except under CI=true."""
    return unavailable


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"no corpora at {DATA}: set WIREDESK_TEST_DATA")
    return DATA


def _running(server):
    try:
        with server:
            yield server
    except Unavailable as why:
        unavailable(why)


@pytest.fixture(scope="session")
def kafka():
    yield from _running(KafkaServer())


@pytest.fixture
def redis_server():
    yield from _running(RedisServer())


@pytest.fixture
def prefix():
    return f"test-{uuid.uuid4().hex[:8]}"


@pytest.fixture(scope="session")
def small_model():
    from schemas.settings import Settings
    from workers.headline_model import HeadlineModel

    return HeadlineModel(Settings(model="small", device="cpu"))
