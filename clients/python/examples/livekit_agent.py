"""A museum guide on LiveKit Agents: Gestus's viewer shows and plays its answers. `console` runs it with no room."""

import os

from livekit.agents import Agent, AgentServer, AgentSession, JobContext, cli
from livekit.plugins import openai

import gestus
from gestus.livekit import attach, remove_tags

INSTRUCTIONS = "You are a museum guide. Answer in two or three short sentences, and point at what you talk about."

server = AgentServer(host="127.0.0.1")  # For its health checks.


@server.rtc_session()
async def guide(context: JobContext) -> None:
    client = gestus.AsyncClient(os.environ.get("GESTUS_URL", "http://127.0.0.1:7480"))
    await client.connect()

    async def disconnect() -> None:
        await client.close()

    context.add_shutdown_callback(disconnect)
    session: AgentSession[None] = AgentSession(
        stt=openai.STT(),
        llm=openai.LLM(),
        tts=openai.TTS(),
        tts_text_transforms=[remove_tags, "filter_markdown", "filter_emoji"],
        turn_handling={"turn_detection": "vad", "interruption": {"mode": "vad"}},  # These need no LiveKit account.
    )
    await session.start(Agent(instructions=f"{INSTRUCTIONS}\n\n{await client.prompt()}"), room=context.room)
    attach(session, client)
    session.generate_reply(user_input="Hello.")


if __name__ == "__main__":
    cli.run_app(server)
