"""The server's messages, as they are sent. Later servers may add types and members."""

from typing import Literal, TypedDict

Reason = Literal["done", "interrupted", "replaced", "failed"]
Shape = Literal["box", "cylinder", "sphere", "chair", "table"]


class Hello(TypedDict):
    type: Literal["hello"]
    protocol: int
    scene: str
    fps: int
    time: float
    epoch: str


class Disconnected(TypedDict):
    """The client's own: the socket was lost. A hello follows once it is back."""

    type: Literal["disconnected"]
    cause: str


class Joint(TypedDict):
    name: str
    parent: int
    offset: list[float]


class CharacterMessage(TypedDict):
    type: Literal["character"]
    character: str
    joints: list[Joint]
    shapes: list[str]


class Removed(TypedDict):
    type: Literal["removed"]
    character: str


class PredictedBehavior(TypedDict):
    id: str
    kind: str
    line: int
    realised: Literal["exactly", "approximately", "silently"]
    syncs: dict[str, float | None]


class Prediction(TypedDict):
    type: Literal["prediction"]
    character: str
    block: str
    start: float | None
    end: float | None
    behaviors: list[PredictedBehavior]


class _Timed(TypedDict):
    character: str
    id: str
    time: float


class _Progress(_Timed):
    type: Literal["progress"]


class Progress(_Progress, total=False):
    reason: Reason


class _Place(TypedDict, total=False):
    line: int
    column: int


class WarningMessage(_Place):
    type: Literal["warning"]
    character: str
    id: str
    code: str
    message: str


class Word(TypedDict):
    text: str
    start: float
    end: float


class Phoneme(TypedDict):
    name: str
    start: float
    end: float


_Playback = TypedDict("_Playback", {"audio": str, "from": float, "volume": float, "part": int}, total=False)


class Speech(_Timed, _Playback):
    type: Literal["speech"]
    text: str
    reading: str
    words: list[Word]
    phonemes: list[Phoneme]


class SpeechWords(_Timed):
    """Words of a line of sound that came after their part was announced, or of a silent line."""

    type: Literal["speechWords"]
    text: str
    words: list[Word]


class SpeechStop(_Timed):
    type: Literal["speechStop"]
    played: float
    spoken: str
    lastWord: str


class SpeechVolume(_Timed):
    type: Literal["speechVolume"]
    volume: float
    seconds: float


class _EventSync(TypedDict, total=False):
    sync: Literal["stroke"]


class Event(_Timed, _EventSync):
    type: Literal["event"]
    message: str


class Performed(TypedDict):
    """The BML that `say` made, if it was asked for."""

    type: Literal["performance"]
    character: str
    xml: str


class _Removal(TypedDict, total=False):
    removed: Literal[True]


class Target(_Removal):
    type: Literal["target"]
    name: str
    position: list[float]


class Holder(TypedDict):
    character: str
    joint: str


class PropPart(TypedDict):
    position: list[float]
    size: list[float]


class _PropLooks(TypedDict, total=False):
    model: str
    color: str
    parts: list[PropPart]


class Prop(_PropLooks):
    """While it has a `holder`, its position and rotation are local to that joint."""

    type: Literal["prop"]
    name: str
    time: float
    position: list[float]
    rotation: list[float]
    holder: Holder | None
    shape: Shape
    size: list[float]


class PropRemoved(TypedDict):
    type: Literal["prop"]
    name: str
    time: float
    removed: Literal[True]


class Pong(TypedDict):
    type: Literal["pong"]
    t: float
    time: float


Message = (
    Hello
    | Disconnected
    | CharacterMessage
    | Removed
    | Prediction
    | Progress
    | WarningMessage
    | Speech
    | SpeechWords
    | SpeechStop
    | SpeechVolume
    | Event
    | Performed
    | Target
    | Prop
    | PropRemoved
    | Pong
)


def describe(warning: WarningMessage) -> str:
    place = f"line {warning['line']}: " if warning.get("line") else ""
    return f"{place}{warning['message']} ({warning['code']})"
