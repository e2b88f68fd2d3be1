"""A museum guide on Pipecat: it hears the microphone, and Gestus's viewer shows and plays its answers."""

import asyncio
import os

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames.frames import LLMRunFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.openai.stt import OpenAISTTService
from pipecat.services.openai.tts import OpenAITTSService
from pipecat.transports.local.audio import LocalAudioTransport, LocalAudioTransportParams
from pipecat.workers.runner import WorkerRunner

import gestus
from gestus.pipecat import GestusProcessor, remove_tags

INSTRUCTIONS = "You are a museum guide. Answer in two or three short sentences, and point at what you talk about."


async def main() -> None:
    async with gestus.AsyncClient(os.environ.get("GESTUS_URL", "http://127.0.0.1:7480")) as client:
        transport = LocalAudioTransport(LocalAudioTransportParams(audio_in_enabled=True, audio_out_enabled=True))
        stt = OpenAISTTService()
        instructions = f"{INSTRUCTIONS}\n\n{await client.prompt()}"
        llm = OpenAILLMService(settings=OpenAILLMService.Settings(system_instruction=instructions))
        tts = OpenAITTSService(text_transforms=[("*", remove_tags)])
        character = GestusProcessor(client)
        context = LLMContext([{"role": "user", "content": "Hello."}])
        turns = LLMContextAggregatorPair(context, user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer()))

        pipeline = Pipeline(
            [transport.input(), stt, turns.user(), llm, tts, character, transport.output(), turns.assistant()]
        )
        worker = PipelineWorker(pipeline, enable_rtvi=False)
        await worker.queue_frame(LLMRunFrame())
        runner = WorkerRunner()
        await runner.add_workers(worker)
        await runner.run()


asyncio.run(main())
