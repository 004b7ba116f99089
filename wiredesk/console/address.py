"""Where the console listens."""

import os
import socket

from schemas.settings import Settings
from stream.runtime.errors import CannotRun

from .guard import is_loopback


def console_url(settings: Settings) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    return f"http://[{host}]:{settings.console_port}/" if ":" in host else f"http://{host}:{settings.console_port}/"


def listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.console_port
    if not (settings.token or is_loopback(host)):
        raise CannotRun(f"the console needs a token to listen on {host}: set WIREDESK_TOKEN, or leave out the console")
    if settings.token and not all("!" <= character <= "~" for character in settings.token.get_secret_value()):
        raise CannotRun("bad setting token: it goes in a header, so use only ASCII letters, digits and punctuation")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise CannotRun(f"the console cannot listen on {host}:{port}: {cause}; see --console-port") from None
