"""The peer: a bare async loop on typesafe-sdk that stores nothing.

Usage: sdk_loop.py URL EPISODES_FILE CONCURRENCY
"""

import asyncio
import json
import sys
from pathlib import Path

from typesafe_sdk import AsyncTypeSafeClient


async def main(url, file, concurrency):
    episodes = iter(json.loads(Path(file).read_text()))

    async def worker(client):
        for episode in episodes:
            for request in episode:
                await client.system_one(**request)

    async with AsyncTypeSafeClient(api_key="none", base_url=url) as client:
        await asyncio.gather(*(worker(client) for _ in range(int(concurrency))))


asyncio.run(main(*sys.argv[1:]))
