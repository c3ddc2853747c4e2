"""Asks Gazebo Jetty to add and remove a model."""

from typing import Any

from gz.msgs import boolean_pb2, entity_factory_pb2, entity_pb2

_WAIT_MS = 1  # Waiting for the answer would stall every topic. In one process it comes at once.


def add_model(gz: Any, sdf: str) -> None:
    _ask(gz, "create", entity_factory_pb2.EntityFactory(sdf=sdf))


def remove_model(gz: Any, name: str) -> None:
    _ask(gz, "remove", entity_pb2.Entity(name=name, type=entity_pb2.Entity.MODEL))


def _ask(gz: Any, service: str, request: Any) -> None:
    gz.request(f"/world/mars/{service}", request, type(request), boolean_pb2.Boolean, _WAIT_MS)
