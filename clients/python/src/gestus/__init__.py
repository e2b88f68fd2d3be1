"""A client for Gestus, the BML realizer server."""

from .async_client import AsyncClient
from .bml import Behavior, Block, Mark, SyncPoint
from .client import Client, Performance
from .errors import ConnectionFailed, GestusError, Refused
from .frames import Character, Frame
from .messages import Message
from .performance import AsyncPerformance, Outcome

__all__ = [
    "AsyncClient",
    "AsyncPerformance",
    "Behavior",
    "Block",
    "Character",
    "Client",
    "ConnectionFailed",
    "Frame",
    "GestusError",
    "Mark",
    "Message",
    "Outcome",
    "Performance",
    "Refused",
    "SyncPoint",
]
