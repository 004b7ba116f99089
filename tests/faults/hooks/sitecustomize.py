"""Puts faults inside a worker or an agent. A file of the fault's name in $FAULT_SWITCHES turns it on."""

import asyncio
import itertools
import os
import sys
import time
from pathlib import Path


def switch(name):
    return Path(os.environ["FAULT_SWITCHES"], name)


def hook_model():
    from workers.headline_model import HeadlineModel

    generate = HeadlineModel.generate

    def faulty(self, prompts, beams):
        if switch("slow").exists():
            switch("stuck").touch()
        while switch("slow").exists():
            time.sleep(0.05)
        if switch("broken").exists() or any("Poison" in prompt.text for prompt in prompts):
            raise RuntimeError("a fault that the test asked for")
        return generate(self, prompts, beams)

    HeadlineModel.generate = faulty


def hook_commits():
    from confluent_kafka import TopicPartition

    from workers.lane import LaneWorker

    admit = LaneWorker._admit

    def commit_first(self, messages):
        if messages and switch("commit-first").exists():
            last = messages[-1]
            offsets = [TopicPartition(last.topic(), last.partition(), last.offset() + 1)]
            self._consumer.commit(offsets=offsets, asynchronous=False)
            switch("stuck").touch()
            time.sleep(60)
        admit(self, messages)

    LaneWorker._admit = commit_first


def hook_clock():
    from stream.runtime import kafka

    sent = itertools.count()

    class Skewed(kafka.Producer):
        def produce(self, *arguments, **options):
            if next(sent) % 20 == 0 and switch("skew").exists():
                options["timestamp"] = int(time.time() + 7200) * 1000  # Kafka 4 allows an hour.
            super().produce(*arguments, **options)

    kafka.Producer = Skewed


def hook_fetches():
    from stream.transport import Consumer

    create = Consumer.__init__

    def create_faulty(self, *arguments, **options):
        create(self, *arguments, **options)
        deliver = self.callback

        async def deliver_faultily(batch):
            if switch("overlap").exists():
                switch("overlap").unlink()
                self.app.consumer_generation_id += 1
            if switch("stall").exists():
                switch("stall").unlink()
                await asyncio.Future()
            await deliver(batch)

        self.callback = deliver_faultily

    Consumer.__init__ = create_faulty


if sys.orig_argv[-2:] == ["wiredesk.local.child", "worker"]:
    hook_clock()
    hook_commits()
    if os.environ["WIREDESK_MODEL"] != "none":
        hook_model()
if sys.orig_argv[-2:] == ["wiredesk.local.child", "live agent"]:
    hook_clock()
    hook_fetches()
