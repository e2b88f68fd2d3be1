"""A real pipeline, with Pipecat's own voice base class, output transport and context."""

import asyncio
import re

from loguru import logger
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMAssistantAggregator
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TextAggregationMode, TTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from gestus.pipecat import GestusProcessor, remove_tags
from stage import LONG_REPLY, RATE, REPLY, SPOKEN, WORD_SECONDS, StageTest, hum, soon, tokens

logger.remove()


class Voice(TTSService):
    def __init__(self, timed, mode=TextAggregationMode.SENTENCE):
        super().__init__(
            push_start_frame=True,
            push_stop_frames=True,
            push_text_frames=not timed,
            stop_frame_timeout_s=600,
            text_aggregation_mode=mode,
            text_transforms=[("*", remove_tags)],
            settings=TTSSettings(model=None, voice=None, language=None),
        )
        self.timed = timed
        self.words = {}

    async def run_tts(self, text, context_id):
        before = self.words.setdefault(context_id, [])
        if self.timed:
            times = [(word, index * WORD_SECONDS) for index, word in enumerate(text.split(), len(before))]
            await self.add_word_timestamps(times, context_id)
        before += text.split()
        yield frames.TTSAudioRawFrame(hum(text), RATE, 1, context_id=context_id)


class Speakers(BaseOutputTransport):
    """Takes sound at the pace of a sound card."""

    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))
        self.sound = b""
        self.due = 0

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        now = asyncio.get_running_loop().time()
        self.due = (self.due if self.sound else now) + len(frame.audio) / 2 / RATE
        self.sound += frame.audio
        await asyncio.sleep(self.due - now)
        return True


class Witness(FrameProcessor):
    def __init__(self):
        super().__init__()
        self.frames = []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        self.frames.append(frame)
        await self.push_frame(frame, direction)

    def saw(self, kind):
        return [frame for frame in self.frames if isinstance(frame, kind)]


class PipecatTest(StageTest):
    async def start(self, *voice, **options):
        self.character, self.speakers, self.witness = GestusProcessor(self.client, **options), Speakers(), Witness()
        self.context, self.outcomes = LLMContext(), asyncio.Queue()
        self.character.add_event_handler("on_line_ended", lambda _, outcome: self.outcomes.put_nowait(outcome))
        pipeline = Pipeline([self.witness, *voice, self.character, self.speakers, LLMAssistantAggregator(self.context)])
        self.worker = PipelineWorker(pipeline, cancel_on_idle_timeout=False, enable_rtvi=False)
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(self.worker)
        self.running = asyncio.create_task(runner.run())
        self.addAsyncCleanup(asyncio.wait, [self.running])
        self.addAsyncCleanup(self.worker.cancel)

    async def reply(self, text):
        pieces = map(frames.LLMTextFrame, tokens(text))
        await self.worker.queue_frames([frames.LLMFullResponseStartFrame(), *pieces, frames.LLMFullResponseEndFrame()])

    async def end(self):
        await self.worker.queue_frame(frames.EndFrame())
        await soon(asyncio.shield(self.running))

    async def test_a_timed_voice_is_heard_once_with_its_words_and_tags(self):
        voice = Voice(timed=True)
        await self.start(voice)
        await self.reply(REPLY)
        await self.end()
        outcome = self.outcomes.get_nowait()
        self.assertEqual((outcome.reason, outcome.spoken, outcome.warnings), ("done", SPOKEN, []))
        self.assertEqual(list(voice.words.values()), [SPOKEN.split()])
        self.assertEqual(await self.sound(), hum(SPOKEN))
        self.assertEqual(self.speakers.sound, bytes(len(hum(SPOKEN))))
        self.assert_timed(SPOKEN, delta=0.05)
        (event,) = self.all("event")
        self.assertAlmostEqual(event["time"] - self.all("speech")[0]["time"], 2 * WORD_SECONDS, delta=0.05)
        self.assertEqual(self.context.get_messages(), [{"role": "assistant", "content": REPLY}])
        self.assertTrue(self.witness.saw(frames.BotStartedSpeakingFrame))

    async def test_an_untimed_voice_gets_its_text(self):
        await self.start(Voice(timed=False))
        await self.reply(REPLY)
        outcome = await soon(self.outcomes.get())
        self.assertEqual((outcome.reason, outcome.spoken), ("done", SPOKEN))
        self.assertEqual([event["message"] for event in self.all("event")], ["shown"])

    async def test_a_voice_that_takes_tokens(self):
        await self.start(Voice(timed=True, mode=TextAggregationMode.TOKEN))
        pieces = map(frames.LLMTextFrame, re.findall(r" ?\S+", REPLY))
        await self.worker.queue_frames([frames.LLMFullResponseStartFrame(), *pieces, frames.LLMFullResponseEndFrame()])
        outcome = await soon(self.outcomes.get())
        self.assertEqual((outcome.spoken, outcome.warnings), (SPOKEN, []))
        self.assertEqual([event["message"] for event in await self.until(lambda: self.all("event"))], ["shown"])

    async def test_the_user_cuts_in_and_the_next_reply_is_whole(self):
        await self.start(Voice(timed=True))
        await self.reply(LONG_REPLY)
        await self.until(lambda: len(self.speakers.sound) > len(hum("One two three")))
        await self.worker.queue_frames([frames.UserStartedSpeakingFrame(), frames.InterruptionFrame()])
        outcome = await soon(self.outcomes.get())
        await self.until_state("listening")
        self.assertEqual(outcome.reason, "interrupted")
        self.assertTrue(outcome.spoken.startswith("One two") and LONG_REPLY.startswith(outcome.spoken), outcome)
        self.assertAlmostEqual(len(outcome.spoken.split()), outcome.played / WORD_SECONDS, delta=1.1)
        (remembered,) = await self.until(self.context.get_messages)
        self.assertTrue(LONG_REPLY.startswith(remembered["content"]) and len(remembered["content"]) < 600, remembered)

        await self.worker.queue_frame(frames.UserStoppedSpeakingFrame())
        await self.until_state("awaiting")
        await self.reply("Very well.")
        self.assertEqual((await soon(self.outcomes.get())).spoken, "Very well.")
        await self.until_state("idle")

    async def test_the_transport_waits_for_a_line_that_waits(self):
        await self.start(Voice(timed=True), silent=True)
        before = self.client.bml('<bml><wait id="w" duration="5000"/></bml>')
        await soon(before.reached("start"))
        predictions = self.client.events("prediction")
        await self.reply("Good day.")
        while not (await soon(anext(predictions)))["block"].startswith("line-"):
            pass
        self.assertEqual(self.speakers.sound, b"")
        before.interrupt()
        await self.end()
        self.assertEqual(self.speakers.sound, hum("Good day."))
        self.assertEqual((self.all("speech"), self.outcomes.get_nowait().spoken), ([], "Good day."))
        self.assertEqual(self.context.get_messages(), [{"role": "assistant", "content": "Good day."}])

    async def test_a_speech_to_speech_model_in_stereo_with_a_late_transcript(self):
        await self.start()
        mono = hum("Good day")
        stereo = b"".join(mono[at : at + 2] * 2 for at in range(0, len(mono), 2))
        transcript = [frames.TTSTextFrame(token, "sentence") for token in ("Go", "od d", "ay")]
        for frame in transcript:
            frame.includes_inter_frame_spaces = True
        sound = frames.TTSAudioRawFrame(stereo, RATE, 2)
        await self.worker.queue_frames([frames.TTSStartedFrame(), sound, *transcript, frames.TTSStoppedFrame()])
        self.assertEqual((await soon(self.outcomes.get())).spoken, "Good day")
        self.assertEqual(await self.sound(), mono)

        stray, end = frames.TTSTextFrame("Too late.", "sentence"), frames.LLMFullResponseEndFrame()
        await self.worker.queue_frames([stray, end, frames.TTSAudioRawFrame(mono, RATE, 1), frames.TTSStoppedFrame()])
        outcome = await soon(self.outcomes.get())
        self.assertEqual((outcome.reason, outcome.spoken), ("done", ""))

    async def test_the_transport_plays_what_gestus_cannot(self):
        await self.start(Voice(timed=True))
        await self.client.close()
        await self.reply("Good day.")
        await self.end()
        self.assertEqual(self.speakers.sound, hum("Good day."))
        self.assertEqual(self.outcomes.get_nowait().reason, "disconnected")
