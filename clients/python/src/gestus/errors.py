from collections.abc import Sequence

from .messages import WarningMessage, describe


class GestusError(Exception):
    """The base of this package's errors."""


class ConnectionFailed(GestusError, ConnectionError):
    """The server cannot be reached, or the client is closed."""


class SceneClosed(ConnectionFailed):
    """Someone has closed the scene. The client does not reconnect, since that would create it again."""


class Refused(GestusError):
    """The server would not take an input or a connection."""

    def __init__(self, status: int, text: str = "", warnings: Sequence[WarningMessage] = ()) -> None:
        super().__init__("\n".join(map(describe, warnings)) or f"the server answered {status}: {text}")
        self.status = status
        self.warnings = list(warnings)
