"""Prints each alert once, and each retraction. Usage: python consumer.py HOST:PORT [TOPIC]"""

import json
import sys

from confluent_kafka import Consumer

settings = {"group.id": "example-desk", "auto.offset.reset": "earliest", "enable.auto.commit": False}
consumer, seen = Consumer({"bootstrap.servers": sys.argv[1], **settings}), set()
consumer.subscribe(sys.argv[2:] or ["news.alerts"])
while True:
    message = consumer.poll(1)
    if message is None or message.error():
        continue
    alert = json.loads(message.value())
    identity = alert["rule"], alert["event_id"], alert["kind"]
    if identity not in seen:  # After a fault an alert may come twice.
        seen.add(identity)
        print(alert["kind"], alert["rule"], alert["id"], alert["headline"] or alert["reason"], sep="\t", flush=True)
    consumer.commit(message)  # Only after acting on it, so a crash loses nothing.
