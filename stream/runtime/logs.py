"""Logging, which always goes to standard error."""

import logging

_CHATTY = ("faust", "mode", "aiokafka", "huggingface_hub", "httpx")


def configure_logging(role: str) -> None:
    logging.basicConfig(level=logging.WARNING, format=f"%(asctime)s {role} %(levelname)s %(message)s")
    for library in _CHATTY:
        logging.getLogger(library).setLevel(logging.ERROR)
