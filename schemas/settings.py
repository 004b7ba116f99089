"""Every setting. An option overrides its WIREDESK_* variable, which overrides the file given by --config."""

from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from .story import Story

PRESETS = {
    "pegasus": "human-centered-summarization/financial-summarization-pegasus",
    "base": "google/flan-t5-base",
    "small": "google/flan-t5-small",
}
NO_MODEL = "none"
TRAINED_EXTRACTORS = {"presumm": "presumm", "pointer": "longform"}
"""They run in workers. Each with the kind of training that makes it."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WIREDESK_", env_ignore_empty=True, extra="forbid", frozen=True)

    kafka: str | None = Field(None, description="Brokers, as HOST:PORT with commas between.")
    kafka_tls: bool | None = Field(None, description="Default: on if SASL or a certificate is given.")
    kafka_ca_file: FilePath | None = Field(None, description="The authorities to trust, as PEM. Default: the system's.")
    kafka_cert_file: FilePath | None = Field(None, description="The client's certificate for mutual TLS, as PEM.")
    kafka_key_file: FilePath | None = Field(None, description="Its private key. Default: in the same file.")
    kafka_key_password: SecretStr | None = Field(None, description="If that key is encrypted.")
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] | None = Field(None, description="The mechanism.")
    kafka_username: str | None = Field(None, description="For SASL.")
    kafka_password: SecretStr | None = Field(None, description="For SASL.")
    redis: SecretStr | None = Field(None, description="The cache and the view, as redis://HOST:PORT/DB.")

    prefix: str = Field("news", pattern=r"^[A-Za-z0-9._-]{1,150}$", description="The start of every topic's name.")
    partitions: int = Field(4, ge=1, description="Of a new raw topic. The other topics get as many as it has.")
    replicas: int | None = Field(None, ge=1, description="Of a new topic. Default: 3, or every broker if fewer.")
    retention_days: int = Field(7, ge=1, description="Of a new topic. Dead letters are kept at least 90 days.")

    fields: dict[str, str] = Field(
        default_factory=dict, description="For any other JSON or table: a story's field, and where the input has it."
    )
    timezone: ZoneInfo | None = Field(None, description="Of times that name no zone. Default: by the format.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="How to read a date such as 01/02/2026.")

    agent_processes: int = Field(1, ge=1, le=256, description="For each lane. More than its partitions would idle.")
    extractor: Literal["auto", "lead", "random", "textrank", "lexrank", "presumm", "pointer"] = Field(
        "auto", description="How the summary's sentences are picked."
    )
    extractor_model: str | None = Field(None, description="The folder of a trained extractor, for workers.")
    k: int = Field(3, ge=1, description="Sentences in a summary.")
    max_words: int = Field(1000, ge=20, le=10_000, description="In a long document's summary, by auto or pointer.")
    rewriter: str | None = Field(None, description="For pointer: a folder, a hub name or none. Default: its own.")

    model: str | None = Field(
        None, description="A preset, hub name, folder or none. Default: pegasus on a GPU, else base."
    )
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$", description="auto, cpu, cuda or cuda:N.")
    precision: Literal["auto", "float32"] = Field("auto", description="auto is bfloat16 on a GPU and int8 on a CPU.")
    beams: int = Field(1, ge=1, le=16, description="The width of the beam search; 1 is greedy.")
    latency_budget: float = Field(1.5, gt=0, description="The seconds that one batch of a worker may take.")
    deadline: float | None = Field(None, gt=0, description="The seconds that a live story may wait for the model.")
    exactly_once: bool = Field(False, description="Whether workers publish in Kafka transactions.")
    cache_seconds: int = Field(7 * 24 * 3600, ge=1, description="How long Redis keeps a headline, or a story's record.")

    rules: FilePath | None = Field(None, description="The alert rules, as TOML.")
    symbols: FilePath | None = Field(None, description="A table of names and aliases for each ticker.")

    console_port: int = Field(8320, ge=1, le=65535, description="For the console and the HTTP interface.")
    token: SecretStr | None = Field(None, min_length=16, description="The console's. Needed unless host is loopback.")
    host: str = Field("127.0.0.1", description="The address that `serve` listens on.")
    health_port: int | None = Field(None, ge=1, le=65535, description="For /healthz, /readyz and /metrics.")
    log_format: Literal["auto", "text", "json"] = Field("auto", description="Of `serve`. auto is text on a terminal.")

    @property
    def extractor_name(self) -> str:
        return self.extractor if self.extractor in ("auto", "pointer") else f"{self.extractor}-{self.k}"

    @field_validator("kafka")
    @classmethod
    def _check_brokers(cls, brokers: str | None) -> str | None:
        if brokers is None:
            return None
        addresses = [address.strip() for address in brokers.split(",")]
        for host, _, port in (address.rpartition(":") for address in addresses):
            if not host or "/" in host or "@" in host or not port.isdecimal():
                raise ValueError("write each broker as HOST:PORT")
        return ",".join(addresses)

    @field_validator("kafka_sasl", mode="before")
    @classmethod
    def _accept_any_case(cls, mechanism: object) -> object:
        return mechanism.upper() if isinstance(mechanism, str) else mechanism

    @field_validator("fields")
    @classmethod
    def _check_field_names(cls, fields: dict[str, str]) -> dict[str, str]:
        names = [name for name in Story.model_fields if name != "schema_version"]
        for name in fields.keys() - names:
            raise ValueError(f"a story has no field {name!r}: it has {', '.join(names)}")
        return fields

    @field_validator("redis")
    @classmethod
    def _check_redis_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("write it as redis://HOST:PORT/DB")
        return url

    @model_validator(mode="after")
    def _check_credentials(self) -> Self:
        if len({bool(self.kafka_sasl), bool(self.kafka_username), bool(self.kafka_password)}) > 1:
            raise ValueError("kafka_sasl, kafka_username and kafka_password go together: give all three")
        if (self.kafka_key_file or self.kafka_key_password) and not self.kafka_cert_file:
            raise ValueError("kafka_cert_file: it is missing, but its key is given")
        if self.kafka_tls is False and (self.kafka_ca_file or self.kafka_cert_file):
            raise ValueError("kafka_tls: it is off, but a certificate is given")
        return self
