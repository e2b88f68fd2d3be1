import io
import queue
import threading
import unittest
import wave
from itertools import islice

import numpy as np

from gestus import Block, Chunk, Client, ConnectionFailed, GestusError, Refused, SyncPoint
from support import ENDLESS, LONG_LINE, PATIENCE, Server


def hum(seconds, rate=16000):
    return 0.5 * np.sin(2 * np.pi * 900 * np.arange(int(seconds * rate)) / rate)


def samples_of(wav):
    with wave.open(io.BytesIO(wav)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2")


class ClientTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Server({"limits": {"messageBytes": 200_000}})
        cls.addClassCleanup(cls.server.stop)

    def connect(self, **options):
        client = Client(self.server.url, scene=self._testMethodName[:50] + " &=é", **options)
        self.addCleanup(client.close, drain=False)
        return client

    def test_say_waits_for_the_end_and_keeps_the_order(self):
        client = self.connect()
        first, second = client.say('Café & "tea".'), client.say("Two.")
        outcome = second.wait(PATIENCE)
        self.assertEqual((outcome.reason, outcome.spoken, outcome.warnings), ("done", "Two.", []))
        self.assertEqual(first.wait(PATIENCE).spoken, 'Café & "tea".')
        self.assertLess(first.reached("speech:end"), second.reached("speech:start") + 1e-6)
        self.assertIsNone(first.reached("no:such"))
        with self.assertRaisesRegex(ValueError, "nothing reports speech:end - 0.1"):
            first.reached(SyncPoint("speech:end") - 0.1)

    def test_feedback_reaches_iterators_and_handlers(self):
        client = self.connect()
        events, cues = client.events("event", "progress", timeout=PATIENCE), queue.Queue()
        client.on("event", lambda message: 1 / 0)
        client.on("event", lambda message: cues.put((message["message"], client.set_state("listening"))))
        performance = client.bml(
            '<bml id="b"><event id="e" message="one"/><event id="f" message="two" start="0.1"/></bml>'
        )
        self.assertEqual([cues.get(timeout=PATIENCE)[0] for _ in range(2)], ["one", "two"])
        own = [message for message in performance if message["type"] != "prediction"]
        self.assertEqual(own[-1]["id"], "b:end")
        self.assertEqual(list(islice(events, len(own))), own)
        client.close()
        self.assertEqual(list(events), [])
        with self.assertRaisesRegex(ConnectionFailed, "closed"):
            client.say("Too late.")

    def test_refusals_name_their_cause_and_spoil_nothing(self):
        client = self.connect()
        with self.assertRaisesRegex(Refused, "line 2: .*PARSING_FAILURE"):
            client.bml("<bml>\n<head></bml>").wait(PATIENCE)
        with self.assertRaisesRegex(Refused, "state"):
            client.set_state("asleep")
        with self.assertRaisesRegex(Refused, "413.*messageBytes"):
            client.say("a" * 200_001).wait(PATIENCE)
        with self.assertRaises(ValueError):
            client.set_target("far", [float("nan"), 0, 0])
        playing = client.bml(ENDLESS)
        with self.assertRaisesRegex(Refused, "DUPLICATE_ID"):
            client.bml(ENDLESS).wait(PATIENCE)
        with self.assertRaises(TimeoutError):
            playing.wait(0.01)
        replacing = client.bml('<bml composition="REPLACE"><gaze target="nobody" end="0.1"/></bml>').wait(PATIENCE)
        self.assertEqual([warning["code"] for warning in replacing.warnings], ["NO_SUCH_TARGET"])
        self.assertEqual(playing.wait(PATIENCE).reason, "replaced")

    def test_wrong_arguments_are_told_at_once(self):
        with self.assertRaisesRegex(Refused, "400.*face"):
            self.connect(face="plain")
        with self.assertRaisesRegex(ValueError, "no http"):
            Client("localhost:7480")
        with self.assertRaisesRegex(GestusError, "fps"):
            self.connect().frames()

    def test_a_barge_in_ends_what_plays_and_what_waits_but_not_what_follows(self):
        client = self.connect()
        other = client.bml(ENDLESS, character="bob")
        speaking = client.say(LONG_LINE)
        speaking.reached("speech:start", PATIENCE)
        queued = [client.say(LONG_LINE + str(number)) for number in range(3)]
        client.interrupt(at="word")
        after = client.say("Yes?")
        self.assertEqual(after.wait(PATIENCE).reason, "done")
        self.assertEqual([each.wait(PATIENCE).reason for each in [speaking, *queued]], ["interrupted"] * 4)
        spoken = speaking.wait().spoken
        self.assertTrue(LONG_LINE.startswith(spoken) and len(spoken) < len(LONG_LINE) - 1, spoken)
        self.assertFalse(other.done)
        other.interrupt()
        self.assertEqual(other.wait(PATIENCE).reason, "interrupted")

    def test_an_interruption_is_never_too_early(self):
        client = self.connect()
        for delay in (0, 0.001, 0.005, 0.02):
            performance = client.bml(ENDLESS)
            threading.Event().wait(delay)
            performance.interrupt()
            self.assertEqual(performance.wait(PATIENCE).reason, "interrupted")

    def test_streamed_text_starts_before_it_is_whole(self):
        client, tokens = self.connect(), queue.Queue()
        client.configure({"stream": {"timeout": 600}})
        performance = client.say(iter(tokens.get, "END"))
        for token in ("Su", None, "re. It "):
            tokens.put(token)
        self.assertIsNotNone(performance.reached("speech:start", PATIENCE))
        for token in ("is.", "END"):
            tokens.put(token)
        outcome = performance.wait(PATIENCE)
        self.assertEqual((outcome.reason, outcome.spoken), ("done", "Sure. It is."))

    def test_an_interrupted_stream_is_closed_and_a_failing_one_raises(self):
        client, closed = self.connect(), threading.Event()

        def endless():
            try:
                while not closed.wait(0.05):
                    yield "And more. "
            finally:
                closed.set()

        def failing():
            yield "Half a "
            raise KeyError("the model is down")

        performance = client.say(endless())
        performance.reached("speech:start", PATIENCE)
        performance.interrupt()
        self.assertTrue(closed.wait(PATIENCE))
        with self.assertRaisesRegex(KeyError, "the model is down"):
            client.say(failing()).wait(PATIENCE)
        self.assertEqual(client.say("Fine.").wait(PATIENCE).warnings, [])

    def test_sound_arrives_sample_for_sample_however_it_is_cut(self):
        client = self.connect()
        floats = hum(0.6, 192_000)  # More than one message holds.
        expected = np.rint(floats * 32767).astype("<i2")
        pcm = expected.tobytes()
        for sound in (floats, [pcm[:1], pcm[1:1001], b"", memoryview(pcm)[1001:]]):
            parts = [message for message in client.audio(sound, 192_000) if message["type"] == "speech"]
            heard = np.concatenate([samples_of(client.download(part)) for part in parts])
            np.testing.assert_array_equal(heard, expected)
        with self.assertRaisesRegex(ValueError, "mono"):
            client.audio(np.zeros((100, 2)), 16000)
        with self.assertRaisesRegex(Refused, "rate"):
            client.audio(pcm[:2], 10).wait(PATIENCE)

    def test_recorded_speech_gets_its_words(self):
        client = self.connect()
        speech = next(message for message in client.say("Good day.") if message["type"] == "speech")
        wav = client.download(speech)
        block = Block(composition="APPEND")
        block.speech("Good day.", audio=client.upload(wav))
        for performance in (client.bml(block), client.audio(samples_of(wav), 16000, text="Good day.")):
            again = next(message for message in performance if message["type"] == "speech")
            self.assertEqual([word["text"] for word in again["words"]], [word["text"] for word in speech["words"]])
            self.assertEqual(performance.wait(PATIENCE).warnings, [])

    def record(self, client, text):
        """Gives the sound of a line, and its words."""
        block = Block()
        block.speech(text, id="s")
        whole = '<constraint><after ref="s:start"><sync ref="s:end"/></after></constraint></bml>'
        performance = client.bml(str(block).replace("</bml>", whole))
        speech = next(message for message in performance if message["type"] == "speech")
        performance.interrupt()
        return client.download(speech), speech["words"]

    def test_a_recording_is_said_with_its_timings_after_another_character(self):
        client = self.connect()
        wav, words = self.record(client, "Good day.")
        timings = {"words": [word | {"start": word["start"] + 0.03} for word in words]}
        first = client.say("You first.", character="bob", block="b")
        second = client.say("Good day.", audio=client.upload(wav), timings=timings, after="b", perform=False)
        (speech,) = [message for message in second if message["type"] == "speech"]
        np.testing.assert_array_equal(samples_of(client.download(speech)), samples_of(wav))
        self.assertAlmostEqual(speech["words"][1]["start"], words[1]["start"] + 0.03, delta=0.005)
        self.assertGreaterEqual(second.reached("speech:start"), first.reached("speech:end"))
        with self.assertRaisesRegex(ValueError, "whole text"):
            client.say(["Good"], audio="day.wav")

    def test_text_and_timings_come_before_with_or_after_the_sound(self):
        client = self.connect()
        wav, words = self.record(client, "Good day to you.")
        sound, text, timings = samples_of(wav), "Good [event:e]day to you.", {"words": words}
        lines = [
            client.audio([sound[:4000], sound[4000:]], 16000, text=text, timings=timings),
            client.audio([Chunk(sound, text, timings)], 16000),
            client.audio([text[:8], sound, text[8:], Chunk(timings=timings)], 16000, silent=True),
        ]
        for line in lines:
            outcome = line.wait(PATIENCE)
            self.assertEqual((outcome.spoken, outcome.played, outcome.warnings), ("Good day to you.", None, []))
            self.assertEqual([message["message"] for message in line if message["type"] == "event"], ["e"])

    def test_a_barge_in_tells_how_much_sound_was_heard(self):
        client = self.connect(fps=20)
        words = [{"text": word, "start": index * 0.3} for index, word in enumerate(LONG_LINE.split())]
        line = client.audio([Chunk(timings={"words": words}), hum(len(words) * 0.3)], 16000, text=LONG_LINE)
        start = line.reached("speech:start", PATIENCE)
        next(frame for frame in client.frames(timeout=PATIENCE) if frame.time > start + 0.7)
        line.interrupt()
        outcome = line.wait(PATIENCE)
        self.assertGreater(outcome.played, 0.6)
        self.assertTrue(LONG_LINE.startswith(outcome.spoken))
        self.assertAlmostEqual(len(outcome.spoken.split()), outcome.played / 0.3, delta=1.1)

    def test_the_prompt_names_the_targets(self):
        client = self.connect()
        self.assertNotIn("tapestry", client.prompt())
        client.set_target("tapestry", [1, 1, 1])
        self.assertRegex(client.prompt(), r"(?s)\[point:.*tapestry")

    def test_frames_show_the_pointing_finger_and_the_moving_jaw(self):
        client = self.connect(fps=30, character="ann")
        self.assertEqual(list(client.characters), ["ann"])
        client.place([1, 0, 0], yaw=30)
        client.set_target("lamp", np.array([2.5, 1.8, 1]))
        block = Block()
        stroke = block.pointing("lamp", mode="LEFT_HAND", start=0.5, relax=5000)["stroke"]
        held = client.bml(block).reached(stroke, PATIENCE) + 0.3
        frame = next(frame for frame in client.frames(timeout=PATIENCE) if frame.time > held)
        self.assertEqual((frame.rotations.shape, frame.weights.shape), ((55, 4), (52,)))
        places = dict(zip(frame.character.joints, frame.positions(), strict=True))
        finger, aim = (end - places["leftIndexProximal"] for end in (places["leftIndexDistal"], [2.5, 1.8, 1]))
        self.assertGreater(finger @ aim / np.linalg.norm(finger) / np.linalg.norm(aim), np.cos(np.radians(5)))

        client.interrupt()
        client.audio(hum(20), 16000, silent=True)
        client.say(LONG_LINE, character="bob")
        moving = (frame for frame in islice(client.frames(timeout=PATIENCE), 900) if frame.weight("jawOpen") > 0.1)
        frame = next(moving)
        self.assertTrue(frame.driven[frame.character.shapes.index("jawOpen")])
        self.assertFalse(frame.weights[~frame.driven].any())

    def test_leaving_hands_over_what_was_given(self):
        events = self.connect().events("speech", timeout=PATIENCE)
        with self.connect() as client:
            client.say("One.")
            last = client.say(["Tw", "o."])
        self.assertEqual([message["text"].strip() for message in islice(events, 2)], ["One.", "Two."])
        self.assertIn(last.wait(PATIENCE).reason, ["disconnected", "done"])
