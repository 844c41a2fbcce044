"""The variables that point a program at its endpoint, and keep real keys for decision models from it."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

MADE_UP_KEY = "sk-playproof-made-up-key"

_ADDRESSES = {
    "": ("TYPESAFE_BASE_URL", "JEV_BASE_URL", "OPENJEV_BASE_URL"),
    "/v1": ("TYPESAFE_AI_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENROUTER_BASE_URL"),
    "/v1/systemone": ("JEV_URL", "JEV_API_URL", "JEV_ENDPOINT", "TYPESAFE_API_URL", "TYPESAFE_ENDPOINT"),
    "/v4/ai": ("AI_GATEWAY_BASE_URL",),
}
ADDRESS_VARIABLES = tuple(name for names in _ADDRESSES.values() for name in names)
_PROVIDERS = ("TYPESAFE", "TYPESAFE_AI", "JEV", "OPENJEV", "CODIV", "OPENCODE", "OPENROUTER", "AI_GATEWAY")
# They are set even where the user has none, since a program that reads .env leaves a set variable alone.
_KEYS = (*(f"{name}_API_KEY" for name in (*_PROVIDERS, "OPENAI")), "API_KEY", "VERCEL_OIDC_TOKEN")
_LIKE_A_KEY = re.compile(r"(TYPESAFE|JEV|CODIV|^PLAYPROOF).*(KEY|TOKEN|SECRET)$", re.IGNORECASE)
_SHORTEST_KEY = 8
_REDIRECT = Path(__file__).with_name("redirect.cjs")


def environment(url: str, given: Mapping[str, str | None]) -> dict[str, str]:
    """All the variables of a program whose endpoint is at `url`.

    Args:
        url: The endpoint's address, with no path.
        given: The user's own, which come last. None keeps a variable as this process has it.
    """
    inherited = dict(os.environ)
    keys = [name for name in (*_KEYS, *filter(_LIKE_A_KEY.search, inherited)) if name not in given]
    real = {value for name in keys if len(value := inherited.get(name, "").strip()) >= _SHORTEST_KEY}
    keys += [name for name, value in inherited.items() if value.strip() in real]
    ours = dict.fromkeys(keys, MADE_UP_KEY)
    ours |= {name: url + path for path, names in _ADDRESSES.items() for name in names}
    direct = ",".join(filter(None, [inherited.get("no_proxy") or inherited.get("NO_PROXY"), "127.0.0.1"]))
    ours |= {"no_proxy": direct, "NO_PROXY": direct, "PLAYPROOF_URL": url, "PLAYPROOF_KEY": MADE_UP_KEY}
    ours = {name: value for name, value in ours.items() if name not in given}
    # A Python program then repeats itself on a seed, and its last lines are there if it has to be killed.
    usual = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}
    variables = usual | inherited | ours | {name: value for name, value in given.items() if value is not None}
    hook = f"--require {json.dumps(str(_REDIRECT), ensure_ascii=False)}"
    return variables | {"NODE_OPTIONS": f"{variables.get('NODE_OPTIONS', '')} {hook}".strip()}
