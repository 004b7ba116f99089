"""Makes Redis clients. Redis only saves work, so none of them waits long for it."""

import logging

import redis
from pydantic import SecretStr
from redis.backoff import NoBackoff
from redis.retry import Retry

from .errors import CannotRun

HEADLINE_KEYS = "wiredesk:headline:1:"
_TIMEOUT_SECONDS = 0.5

_log = logging.getLogger(__name__)


def redis_client(url: SecretStr, seconds: float = _TIMEOUT_SECONDS) -> redis.Redis:
    return redis.Redis.from_url(
        url.get_secret_value(),
        socket_timeout=seconds,
        socket_connect_timeout=seconds,
        retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),  # An idle connection may have been closed.
        protocol=2,
    )


def check_redis(url: SecretStr) -> None:
    """A Redis that is down may come back. One that refuses us will not change its mind."""
    try:
        with redis_client(url, 2) as client:
            client.get(HEADLINE_KEYS)
    except (ValueError, TypeError):  # Their messages may quote a part of the password.
        raise CannotRun("bad setting redis: check its port and options, and %-escape the password") from None
    except redis.RedisError as error:
        if isinstance(error, redis.AuthenticationError | redis.ResponseError) or "SSL" in str(error):
            raise CannotRun(f"Redis refused the connection: {cause_of(error)}") from None
        _log.warning("going on without Redis until it answers: %s", cause_of(error))


def cause_of(error: redis.RedisError) -> str:
    """A failed pipeline's message quotes the command, and with it the story."""
    return str(error).rpartition("caused error: ")[2]
