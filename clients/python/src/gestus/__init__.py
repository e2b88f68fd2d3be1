"""A client for Gestus, the BML realizer server."""

from .async_client import AsyncClient
from .bml import Behavior, Block, Mark, SyncPoint
from .chunks import Chunk
from .client import Client, Performance
from .errors import ConnectionFailed, GestusError, Refused, SceneClosed
from .frames import Character, Frame
from .messages import Message
from .performance import AsyncPerformance, Outcome
from .tags import without_tags

__all__ = [
    "AsyncClient",
    "AsyncPerformance",
    "Behavior",
    "Block",
    "Character",
    "Chunk",
    "Client",
    "ConnectionFailed",
    "Frame",
    "GestusError",
    "Mark",
    "Message",
    "Outcome",
    "Performance",
    "Refused",
    "SceneClosed",
    "SyncPoint",
    "without_tags",
]
