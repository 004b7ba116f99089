"""TLS and SASL, for both Kafka clients from one set of settings."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from schemas.settings import Settings

from .errors import CannotRun


@dataclass(frozen=True)
class Security:
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    key_password: str | None = field(default=None, repr=False)
    mechanism: str | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        implied = bool(settings.kafka_sasl or settings.kafka_ca_file or settings.kafka_cert_file)
        security = cls(
            implied if settings.kafka_tls is None else settings.kafka_tls,
            settings.kafka_ca_file,
            settings.kafka_cert_file,
            settings.kafka_key_file or settings.kafka_cert_file,
            settings.kafka_key_password.get_secret_value() if settings.kafka_key_password else None,
            settings.kafka_sasl,
            settings.kafka_username,
            settings.kafka_password.get_secret_value() if settings.kafka_password else None,
        )
        try:
            security._tls_context()
        except OSError as error:
            raise CannotRun(
                f"cannot load Kafka's certificates ({error}): they must be PEM, and kafka_key_password must be right"
            ) from None
        return security

    def for_librdkafka(self) -> dict[str, str]:
        options = {
            "security.protocol": self._protocol,
            # Left alone, librdkafka looks for the system's authorities in other places than Python does.
            "ssl.ca.location": self.tls and (self.ca_file or ssl.get_default_verify_paths().cafile),
            "ssl.certificate.location": self.cert_file,
            "ssl.key.location": self.key_file,
            "ssl.key.password": self.key_password,
            "sasl.mechanism": self.mechanism,
            "sasl.username": self.username,
            "sasl.password": self.password,
        }
        return {name: str(value) for name, value in options.items() if value}

    def for_aiokafka(self) -> dict[str, Any]:
        return {
            "security_protocol": self._protocol,
            "ssl_context": self._tls_context(),
            "sasl_mechanism": self.mechanism or "PLAIN",
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
        }

    @property
    def _protocol(self) -> str:
        return ("SASL_" if self.mechanism else "") + ("SSL" if self.tls else "PLAINTEXT")

    def _tls_context(self) -> ssl.SSLContext | None:
        if not self.tls:
            return None
        context = ssl.create_default_context(cafile=self.ca_file)
        if self.cert_file:
            context.load_cert_chain(self.cert_file, self.key_file, self.key_password or "")  # "": never prompt.
        return context
