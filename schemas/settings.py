"""Every setting. An option overrides its WIREDESK_* variable, which overrides the file given by --config."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from .story import Story

PRESETS = {
    "pegasus": "human-centered-summarization/financial-summarization-pegasus",
    "base": "google/flan-t5-base",
    "small": "google/flan-t5-small",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WIREDESK_", env_ignore_empty=True, extra="forbid", frozen=True)

    kafka: str | None = Field(None, description="Brokers, as HOST:PORT with commas between.")
    redis: SecretStr | None = Field(None, description="The headline cache, as redis://HOST:PORT/DB.")
    prefix: str = Field("news", pattern=r"^[A-Za-z0-9._-]{1,150}$", description="The start of every topic's name.")
    partitions: int = Field(4, ge=1, description="Of a new raw topic. The other topics get as many as it has.")

    fields: dict[str, str] = Field(
        default_factory=dict, description="For any other JSON or table: a story's field, and where the input has it."
    )
    timezone: ZoneInfo | None = Field(None, description="Of times that name no zone. Default: by the format.")
    date_order: Literal["dmy", "mdy"] | None = Field(None, description="How to read a date such as 01/02/2026.")

    agent_processes: int = Field(1, ge=1, le=256, description="For each lane. More than its partitions would idle.")
    extractor: Literal["lead", "textrank"] = Field("lead", description="How the summary's sentences are picked.")
    k: int = Field(3, ge=1, description="Sentences in a summary.")

    model: str | None = Field(None, description="A preset, hub name or folder. Default: pegasus on a GPU, else base.")
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$", description="auto, cpu, cuda or cuda:N.")
    precision: Literal["auto", "float32"] = Field("auto", description="auto is bfloat16 on a GPU and int8 on a CPU.")
    beams: int = Field(1, ge=1, le=16, description="The width of the beam search; 1 is greedy.")
    batch_tokens: int | None = Field(None, ge=1, description="The most input in a batch. Default: fill the device.")
    cache_seconds: int = Field(7 * 24 * 3600, ge=1, description="How long Redis keeps a headline.")

    health_port: int | None = Field(None, ge=1, le=65535, description="Where `serve` answers /healthz, on loopback.")

    @field_validator("kafka")
    @classmethod
    def _check_brokers(cls, brokers: str | None) -> str | None:
        if brokers is None:
            return None
        addresses = [address.strip() for address in brokers.split(",")]
        for host, _, port in (address.rpartition(":") for address in addresses):
            if not host or "/" in host or not port.isdecimal():
                raise ValueError("write each broker as HOST:PORT")
        return ",".join(addresses)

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
