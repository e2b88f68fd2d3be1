"""Keeps tags such as [point:painting] from a voice of your own, which would read them out."""

import re

# As the server reads them: a name of up to three words, and perhaps a value.
_INSIDE = r"[A-Za-z][\w-]{0,64}(?: [\w-]{0,64}){0,2}(?::[^\[\]\n]{0,200})?"
_TAG = re.compile(rf"\[(?!.\]){_INSIDE}\](?!\()", re.ASCII)
# What more text could make into a tag; or, by a "(", into a Markdown link.
_UNSETTLED = re.compile(rf"\[(?:{_INSIDE}\]?)?\Z", re.ASCII)


class TagFilter:
    """Takes the tags out of text that comes in tokens, which may split them anywhere."""

    def __init__(self) -> None:
        self._held = ""
        self._last = " "
        self._after_tag = False

    def push(self, token: str) -> str:
        """Gives the text that is now certain."""
        text = self._held + token
        unsettled = _UNSETTLED.search(text)
        cut = unsettled.start() if unsettled else len(text)
        self._held = text[cut:]
        return self._strip(text[:cut])

    def flush(self) -> str:
        """Gives the rest, at the end of the text."""
        rest, self._held = self._held, ""
        return self._strip(rest)

    def _strip(self, text: str) -> str:
        kept = []
        for index, piece in enumerate(_TAG.split(text)):
            self._after_tag |= index > 0
            if self._after_tag and self._last.isspace():
                piece = piece.lstrip(" ")
            elif self._after_tag and self._last.isascii() and self._last not in "([\"'" and piece[:1].isalnum():
                piece = " " + piece
            if piece:
                self._last, self._after_tag = piece[-1], False
                kept.append(piece)
        return "".join(kept)


def without_tags(text: str) -> str:
    tags = TagFilter()
    return tags.push(text) + tags.flush()
