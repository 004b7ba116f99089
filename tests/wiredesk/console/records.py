"""Records as the pipeline would write them, and as a history gives them back."""

import io
from datetime import UTC, datetime

from schemas.alerts import Alert
from tests.support.stories import request_for
from tests.wiredesk.console.client import events_in
from workers.compose import compose


def enriched(**fields):
    return compose(request_for(**fields), None)


def alert_for(record, rule="deals", kind="match"):
    shared = {name: getattr(record, name) for name in Alert.model_fields if hasattr(record, name)}
    own = {"rule": rule, "kind": kind, "emitted_at": datetime.now(UTC), "matched": {"keywords": ["takeover"]}}
    return Alert(**shared | own)


def read(history, cursor=0):
    text = b""
    while cursor < history.backlog.end:
        chunk, cursor = history.backlog.read(cursor)
        text += chunk
    return list(events_in(io.BytesIO(text)))
