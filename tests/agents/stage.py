"""What the tests of both frameworks share: a server, a watcher of its scene, and a voice whose times are known."""

import asyncio
import unittest

import numpy as np

from gestus import AsyncClient
from support import PATIENCE, Server

RATE = 24000
WORD_SECONDS = 0.4
REPLY = "Look at [event:shown]this painting. It is old."
SPOKEN = "Look at this painting. It is old."
LONG_REPLY = "One two three four. " + "This goes on and on. " * 60


def soon(awaitable):
    return asyncio.wait_for(awaitable, PATIENCE)


def tokens(text):
    return [text[at : at + 3] for at in range(0, len(text), 3)]


def hum(text):
    """A syllable for each word, as 16-bit samples."""
    times = np.arange(int(WORD_SECONDS * RATE)) / RATE
    buzz = sum(np.sin(2 * np.pi * 150 * harmonic * times) / harmonic for harmonic in range(1, 12))
    return (6000 * buzz * np.sin(np.pi * times / WORD_SECONDS)).astype("<i2").tobytes() * len(text.split())


class StageTest(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server()
        cls.addClassCleanup(cls.server.stop)

    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)
        self.scene = self._testMethodName[:60]
        self.client = await self.enterAsyncContext(AsyncClient(self.server.url, scene=self.scene))
        await self.client.configure({"stream": {"timeout": 600}})
        self.messages = []
        for kind in ("speech", "speechWords", "speechStop", "progress", "event", "warning"):
            self.client.on(kind, self.messages.append)

    def all(self, kind, ending=""):
        return [each for each in self.messages if each["type"] == kind and each["id"].endswith(ending)]

    async def until(self, find):
        async def poll():
            while not (found := await result if asyncio.iscoroutine(result := find()) else result):  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            return found

        return await soon(poll())

    async def until_state(self, state):
        async def has_it():
            return f'"state":"{state}"' in (await self.client._endpoint.fetch("/characters", {})).decode()

        await self.until(has_it)

    async def sound(self):
        """All that the viewers were given."""
        return b"".join([(await self.client.download(part))[44:] for part in self.all("speech")])

    def word_starts(self):
        """Seconds into the line's sound, for a line whose parts follow one another."""
        told = [each for each in self.messages if each["type"] in ("speech", "speechWords")]
        first = self.all("speech")[0]["time"]
        return [(word["text"], each["time"] + word["start"] - first) for each in told for word in each["words"]]

    def assert_timed(self, text, delta):
        starts = self.word_starts()
        self.assertEqual([word for word, _ in starts], text.replace(".", "").split())
        for index, (word, start) in enumerate(starts):
            self.assertAlmostEqual(start, index * WORD_SECONDS, delta=delta, msg=word)
