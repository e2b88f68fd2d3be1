"""A real session with no room, whose model and voice are stand-ins."""

import asyncio
import logging
import time

from livekit.agents import Agent, AgentSession, llm, tts
from livekit.agents.types import DEFAULT_API_CONNECT_OPTIONS, TimedString
from livekit.agents.voice import io
from livekit.agents.voice.transcription import TranscriptSynchronizer

from gestus.livekit import attach, remove_tags
from stage import LONG_REPLY, RATE, REPLY, SPOKEN, WORD_SECONDS, StageTest, hum, soon, tokens

logging.getLogger("livekit.agents").setLevel(logging.ERROR)


class Echo(llm.LLM):
    """It answers with what the user said."""

    def chat(self, *, chat_ctx, tools, conn_options, **_):
        return EchoStream(self, chat_ctx=chat_ctx, tools=tools, conn_options=conn_options)


class EchoStream(llm.LLMStream):
    async def _run(self):
        for token in tokens(self._chat_ctx.items[-1].text_content):
            self._event_ch.send_nowait(llm.ChatChunk(id="1", delta=llm.ChoiceDelta(role="assistant", content=token)))


class Voice(tts.TTS):
    """With no streaming, LiveKit asks it for a sentence at a time, and times just those."""

    def __init__(self, timed):
        capabilities = tts.TTSCapabilities(streaming=timed, aligned_transcript=timed)
        super().__init__(capabilities=capabilities, sample_rate=RATE, num_channels=1)
        self.words = []

    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return Sentence(tts=self, input_text=text, conn_options=conn_options)

    def stream(self, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return TimedStream(tts=self, conn_options=conn_options)


class Sentence(tts.ChunkedStream):
    async def _run(self, emitter):
        emitter.initialize(request_id="1", sample_rate=RATE, num_channels=1, mime_type="audio/pcm")
        self._tts.words += self.input_text.split()
        emitter.push(hum(self.input_text))


class TimedStream(tts.SynthesizeStream):
    async def _run(self, emitter):
        emitter.initialize(request_id="1", sample_rate=RATE, num_channels=1, mime_type="audio/pcm", stream=True)
        emitter.start_segment(segment_id="1")
        text = "".join([token async for token in self._input_ch if isinstance(token, str)])
        self._tts.words += text.split()
        for index, word in enumerate(text.split()):
            emitter.push_timed_transcript(TimedString(f"{word} ", index * WORD_SECONDS, (index + 1) * WORD_SECONDS))
        emitter.push(hum(text))


class Room(io.AudioOutput):
    """It plays a segment until it is cleared."""

    def __init__(self):
        super().__init__(label="room", capabilities=io.AudioOutputCapabilities(pause=True))
        self.frames = []

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if not self.frames:
            self.on_playback_started(created_at=time.time())
        self.frames.append(frame)

    def flush(self):
        super().flush()

    def clear_buffer(self):
        if self._pending_playback_count:
            self.on_playback_finished(playback_position=1.25, interrupted=True)


class Captions(io.TextOutput):
    def __init__(self):
        super().__init__(label="captions", next_in_chain=None)
        self.text = ""

    async def capture_text(self, text):
        self.text += text

    def flush(self):
        pass


class LiveKitTest(StageTest):
    async def start(self, timed=True, in_room=False, **options):
        self.voice, self.room, self.captions = Voice(timed), Room(), Captions()
        self.session = AgentSession(
            llm=Echo(),
            tts=self.voice,
            vad=None,
            tts_text_transforms=[remove_tags],
            turn_handling={"turn_detection": "manual", "interruption": {"mode": "vad"}},
        )
        if in_room:  # As RoomIO wires it.
            chain = TranscriptSynchronizer(next_in_chain_audio=self.room, next_in_chain_text=self.captions)
            self.addAsyncCleanup(chain.aclose)
            self.session.output.audio, self.session.output.transcription = chain.audio_output, chain.text_output
        await self.session.start(Agent(instructions=""))
        self.addAsyncCleanup(self.session.aclose)
        attach(self.session, self.client, **options)
        self.finished = asyncio.Queue()
        self.session.output.audio.on("playback_finished", self.finished.put_nowait)

    def last_said(self):
        return self.session.history.messages()[-1]

    async def test_a_timed_voice_is_heard_once_with_its_words_and_tags(self):
        await self.start(in_room=True)
        states = []
        self.session.on("agent_state_changed", lambda event: states.append(event.new_state))
        await soon(self.session.generate_reply(user_input=REPLY))
        self.assertEqual(self.voice.words, SPOKEN.split())
        self.assertEqual(states, ["thinking", "speaking", "listening"])
        event = self.finished.get_nowait()
        self.assertFalse(event.interrupted)
        self.assertAlmostEqual(event.playback_position, len(SPOKEN.split()) * WORD_SECONDS, delta=0.02)
        await self.until(lambda: self.all("progress", ":end"))
        self.assertEqual((await self.sound()).rstrip(b"\0"), hum(SPOKEN).rstrip(b"\0"))
        self.assertEqual((self.room.frames, self.all("warning")), ([], []))
        self.assert_timed(SPOKEN, delta=0.02)
        (event,) = self.all("event")
        self.assertAlmostEqual(event["time"] - self.all("speech")[0]["time"], 2 * WORD_SECONDS, delta=0.02)
        await self.until(lambda: self.captions.text == SPOKEN)
        self.assertEqual(self.last_said().text_content, REPLY)

    async def test_a_voice_that_is_timed_by_the_sentence(self):
        await self.start(timed=False)
        await soon(self.session.say(f"{REPLY} It is ours."))
        self.assertEqual([word for word, _ in self.word_starts()], f"{SPOKEN} It is ours".replace(".", "").split())
        self.assertEqual(([event["message"] for event in self.all("event")], self.all("warning")), (["shown"], []))

    async def test_the_user_cuts_in_and_the_next_reply_is_whole(self):
        await self.start()
        speech = self.session.generate_reply(user_input=LONG_REPLY)
        await self.until(lambda: self.session.agent_state == "speaking")
        await asyncio.sleep(3 * WORD_SECONDS)
        self.session._update_user_state("speaking")  # What its voice activity detector does.
        await self.until_state("listening")
        await soon(speech.interrupt())
        event, (stop,) = self.finished.get_nowait(), await self.until(lambda: self.all("speechStop"))
        self.assertEqual((event.interrupted, event.playback_position), (True, stop["played"]))
        self.assertTrue(stop["spoken"].startswith("One") and LONG_REPLY.startswith(stop["spoken"]), stop)
        self.assertAlmostEqual(len(stop["spoken"].split()), stop["played"] / WORD_SECONDS, delta=1.1)
        self.assertEqual((self.last_said().text_content, self.last_said().interrupted), (stop["spoken"], True))

        self.session._update_user_state("listening")
        await soon(self.session.generate_reply(user_input="Very well."))
        self.assertFalse(self.finished.get_nowait().interrupted)
        self.assertEqual([word for word, _ in self.word_starts()][-2:], ["Very", "well"])
        await self.until_state("idle")

    async def test_a_pause_for_what_may_be_an_interruption(self):
        await self.start()
        speech = self.session.say(LONG_REPLY)
        await self.until(lambda: self.session.agent_state == "speaking")
        self.session.output.audio.pause()
        (first,) = await self.until(lambda: self.all("speechStop"))
        self.session.output.audio.resume()
        await self.until(lambda: [part for part in self.all("speech") if "from" in part])
        await asyncio.sleep(1)
        self.session.output.audio.pause()
        (second,) = await self.until(lambda: self.all("speechStop")[1:])
        await soon(speech.interrupt())
        self.assertEqual(self.finished.get_nowait().playback_position, second["played"])
        self.assertGreaterEqual(second["played"], first["played"])
        await soon(self.session.say("Yes."))
        self.assertFalse(self.finished.get_nowait().interrupted)

    async def test_the_room_may_keep_the_voice(self):
        await self.start(in_room=True, silent=True)
        speech = self.session.say(LONG_REPLY)
        await self.until(lambda: self.all("speechWords") and self.all("progress", "speech:start"))
        await soon(speech.interrupt())
        (end,) = await self.until(lambda: [each for each in self.all("progress") if "reason" in each])
        self.assertEqual((end["reason"], self.all("speech")), ("interrupted", []))
        self.assertTrue(b"".join(bytes(frame.data) for frame in self.room.frames).startswith(hum("One two")))
        self.assertEqual((self.finished.get_nowait().playback_position, self.finished.qsize()), (1.25, 0))

    async def test_the_session_goes_on_without_gestus(self):
        await self.start()
        await self.client.close()
        with self.assertLogs("gestus", "ERROR"):
            await soon(self.session.say("Good day."))
        event = self.finished.get_nowait()
        self.assertEqual((event.interrupted, event.playback_position), (True, 0))
