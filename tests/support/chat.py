"""Replies in the form of a chat completion, and the options for one short episode of Dino."""

import math

from support.loopback import RIGHT

ONE = {"episodes": 1, "set": {"obstacles": 6}, "cache": "off"}


def completion(content, tokens=None, finish="stop"):
    logprobs = tokens and {
        "content": [
            {
                "token": text,
                "logprob": 0,
                "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in top.items()],
            }
            for text, top in tokens
        ]
    }
    first = {"message": {"content": content}, "logprobs": logprobs, "finish_reason": finish}
    return {"model": "chat-1", "choices": [first], "usage": {"prompt_tokens": 50, "completion_tokens": 5}}


def chat(seen, logprobs=True):
    text = seen.body["messages"][-1]["content"]
    right = next((RIGHT[lane] for lane in RIGHT if f"flight_path: {lane}" in text), "jump")
    label = {"jump": "A", "duck": "B", "keep_running": "C"}[right]
    tokens = [('{"', {}), ("choice", {}), ('":', {}), (f' "{label}', {f' "{label}': 0.9}), ('"}', {})]
    return completion(f'{{"choice": "{label}"}}', tokens if logprobs else None)
