"""Streams a reply word by word, as a language model would, and lets the user cut in."""

import asyncio
import sys
from collections.abc import AsyncIterator

import gestus

REPLY = "Well, that is a long story. It begins many years ago, in a town by the sea, where nothing ever happened."


async def tokens() -> AsyncIterator[str]:
    for word in REPLY.split():
        await asyncio.sleep(0.05)
        yield word + " "


async def main(url: str = "http://127.0.0.1:7480") -> None:
    async with gestus.AsyncClient(url) as client:
        await client.set_state("awaiting")
        reply = client.say(tokens())
        await reply.reached("speech:start")
        await asyncio.sleep(1)  # Here the user starts to talk.
        client.interrupt(at="word")
        await client.set_state("listening")
        outcome = await reply
        print(f"{outcome.reason} after {outcome.spoken!r}")


asyncio.run(main(*sys.argv[1:]))
