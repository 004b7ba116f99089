import json

import pytest

from schemas.records import DeadLetter
from schemas.settings import Settings
from schemas.story import Story
from stream.feeds.files import Inputs
from stream.feeds.messages import read_message


def given_fields(value):
    fields = json.loads(value)
    del fields["schema_version"]
    return fields


@pytest.fixture(scope="session")
def read_path():
    """Stories as the fields that they give, and dead letters as they are."""

    def read_path(path, format=None, **settings):
        items = Inputs([path], Settings(**settings), format)
        return [item if isinstance(item, DeadLetter) else given_fields(item.value) for item in items]

    return read_path


@pytest.fixture(scope="session")
def read(tmp_path_factory, read_path):
    folder = tmp_path_factory.mktemp("feeds")

    def read(name, content, **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_path(folder / name, **options)

    return read


@pytest.fixture(scope="session")
def send():
    """What the raw topic makes of a message."""

    def send(message, **settings):
        value = message.encode() if isinstance(message, str) else json.dumps(message).encode()
        outcomes = read_message(None, value, Settings(**settings))
        return [given_fields(each.to_json()) if isinstance(each, Story) else each for each in outcomes]

    return send
