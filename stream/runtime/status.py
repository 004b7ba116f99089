"""How a lane is doing, as the brokers see it."""

from datetime import datetime

from pydantic import BaseModel

from schemas.topics import Lane, Topics

from .topics import TopicAdmin


class Member(BaseModel):
    host: str
    partitions: list[int]


class RoleStatus(BaseModel):
    lag: int
    members: list[Member]


class LaneStatus(BaseModel):
    lane: Lane
    partitions: int
    last_input_at: datetime | None
    last_output_at: datetime | None
    roles: dict[str, RoleStatus]


def lags(admin: TopicAdmin, topics: Topics) -> dict[str, int]:
    return {role: admin.lag(group, topic) for role, (group, topic) in topics.readers.items()}


def lane_status(admin: TopicAdmin, topics: Topics) -> LaneStatus:
    roles = {}
    for role, lag in lags(admin, topics).items():
        members = [Member(host=host, partitions=own) for host, own in admin.members(topics.readers[role][0])]
        roles[role] = RoleStatus(lag=lag, members=members)
    return LaneStatus(
        lane=topics.lane,
        partitions=admin.require(topics.raw),
        last_input_at=admin.last_arrival(topics.raw),
        last_output_at=admin.last_arrival(topics.enriched),
        roles=roles,
    )
