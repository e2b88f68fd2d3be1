import asyncio
import json
import unittest

import numpy as np
import websockets

from gestus import AsyncClient, Character, GestusError, Refused
from gestus.feed import Feed
from gestus.frames import decode_frames
from support import ENDLESS, PATIENCE, Server


def soon(awaitable):
    return asyncio.wait_for(awaitable, PATIENCE)


class AsyncClientTest(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server()
        cls.addClassCleanup(cls.server.stop)

    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)

    def client(self, **options):
        return AsyncClient(self.server.url, scene=self._testMethodName[:60], **options)

    async def test_two_characters_speak_at_once_and_nothing_is_left_running(self):
        async def tokens():
            for token in ("Hel", "lo."):
                yield token

        before = asyncio.all_tasks()
        async with self.client() as client:
            lines = asyncio.Queue()
            client.on("speech", lines.put)
            await client.configure({"stream": {"timeout": 600}}, character="ann")
            both = [client.say(tokens(), character="ann"), client.say("Hi.", character="bob")]
            outcomes = await soon(asyncio.gather(*both))
            self.assertEqual([(each.reason, each.spoken) for each in outcomes], [("done", "Hello."), ("done", "Hi.")])
            self.assertEqual({(await soon(lines.get()))["character"] for _ in both}, {"ann", "bob"})
            removals = client.events("removed")
            await client.command({"type": "remove", "character": "bob"})
            await soon(anext(removals))
            self.assertEqual(set(client.characters), {"default", "ann"})
            with self.assertRaisesRegex(Refused, "unknown"):
                await client.command({"type": "dance"})
            client.bml(ENDLESS)
        await asyncio.sleep(0)
        self.assertEqual(asyncio.all_tasks(), before)

    async def test_a_pause_holds_a_block(self):
        async with self.client(fps=60) as client:
            await client.pause()
            performance = client.bml('<bml><wait duration="0.05"/></bml>')
            frames = client.frames()
            start = (await soon(anext(frames))).time
            while (await soon(anext(frames))).time < start + 0.3:
                self.assertFalse(performance.done)
            await client.resume()
            self.assertEqual((await soon(performance)).reason, "done")

    async def test_arrays_hold_what_the_json_frames_do(self):
        url = f"ws://127.0.0.1:{self.server.port}/ws?scene={self._testMethodName}&face=vrm"
        async with self.client(fps=60, face="vrm") as client, websockets.connect(url, max_queue=None) as socket:
            frames, texts, compared = client.frames(backlog=10_000), {}, 0
            client.bml('<bml><gesture lexeme="WAVE"/><emote name="smile"/><gazeShift target="1,1,1"/></bml>')
            while compared < 60:
                frame = await soon(anext(frames))
                while max(texts, default=-1) < round(frame.time * 60):
                    message = json.loads(await soon(socket.recv()))
                    if message["type"] == "frame":
                        texts[round(message["time"] * 60)] = message
                if text := texts.get(round(frame.time * 60)):
                    rotations = np.array([text["rotations"][joint] for joint in frame.character.joints])
                    signs = np.sign((rotations * frame.rotations).sum(axis=1, keepdims=True))
                    np.testing.assert_allclose(frame.rotations * signs, rotations, atol=1e-3)
                    np.testing.assert_allclose(frame.root, text["root"], atol=1e-4)
                    weights = [text["weights"].get(shape, 0) for shape in frame.character.shapes]
                    np.testing.assert_allclose(frame.weights, weights, atol=0.003)
                    compared += 1

    def test_a_broken_frame_is_an_error(self):
        joints = [{"name": "hips", "parent": -1, "offset": [0, 1, 0]}]
        characters = {"a": Character.described_by({"character": "a", "joints": joints, "shapes": ["s"]})}
        whole = b"G\1\1\0" + bytes(8) + b"\1a" + bytes(12) + b"\0" + b"\1\1\xff"
        (frame,) = decode_frames(whole, characters)
        self.assertEqual((frame.weight("s"), list(frame.rotation("hips"))), (1, [0, 0, 0, 1]))
        for broken in [
            *(whole[:length] for length in range(len(whole))),
            b"G\7" + whole[2:],
            whole.replace(b"a", b"b"),
            whole[:4] + b"\xff" * 8 + whole[12:],
            whole[:14] + b"\xff" * 4 + whole[18:],
        ]:
            with self.assertRaises(GestusError):
                decode_frames(broken, characters)

    async def test_a_slow_reader_skips_frames_but_is_told_of_lost_feedback(self):
        feed = Feed()
        skipping, strict = feed.read(bool, 2, skips=True), feed.read(bool, 2)
        for item in (1, 2, 3):
            feed.put(item)
        feed.close()
        self.assertEqual([item async for item in skipping], [2, 3])
        self.assertEqual([await anext(strict), await anext(strict)], [1, 2])
        with self.assertRaisesRegex(GestusError, "unread"):
            await anext(strict)
