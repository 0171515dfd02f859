"""Reads or writes Avro with Confluent's client. Usage: peer.py read|write BROKERS REGISTRY TOPIC KEY|SCHEMA"""

import json
import sys
import uuid
from datetime import datetime, timezone
from decimal import Decimal

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

mode, brokers, url, topic, argument = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})
context = SerializationContext(topic, MessageField.VALUE)
naming = {"subject.name.strategy.type": "TOPIC"}


def read(key):
    """Prints the first message that has this key."""
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": str(uuid.uuid4()), "auto.offset.reset": "earliest"})
    consumer.subscribe([topic])
    while (message := consumer.poll(60)).key() != key.encode():
        pass
    consumer.close()
    value = AvroDeserializer(registry, conf=naming)(message.value(), context)
    headers = {name: text.decode() for name, text in message.headers()}
    print(json.dumps({"value": value, "headers": headers}, default=str))


def write(schema):
    """Registers the schema, and sends one order."""
    value = {
        "id": "São João",
        "serial": 2**63 - 1,
        "at": datetime(2026, 3, 1, 12, tzinfo=timezone.utc),
        "total": Decimal("12.34"),
        "status": "PAID",
        "note": None,
        "tags": {"sizes": [1, -2]},
    }
    producer = Producer({"bootstrap.servers": brokers})
    producer.produce(topic, key="k", value=AvroSerializer(registry, schema, conf=naming)(value, context))
    sys.exit(producer.flush(60))


{"read": read, "write": write}[mode](argument)
