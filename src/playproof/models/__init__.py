"""Talking to models: one small module for each protocol, each imported only when it is used."""

from collections.abc import Callable
from importlib import import_module

from playproof.models.base import Model
from playproof.models.config import ModelConfig


def model_for(config: ModelConfig) -> Model:
    build: Callable[[ModelConfig], Model] = import_module(f"{__name__}.protocols.{config.protocol}").Client
    return build(config)
