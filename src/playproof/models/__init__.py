"""Talking to models: one small module for each protocol, each imported only when it is used."""

from collections.abc import Callable
from importlib import import_module

from playproof.models.base import Model
from playproof.models.route import Route


def model_for(route: Route) -> Model:
    build: Callable[[Route], Model] = import_module(f"{__name__}.{route.protocol}").Client
    return build(route)
