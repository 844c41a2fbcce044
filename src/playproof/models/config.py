"""Where a model is and what it costs: one entry of playproof.toml."""

import os
import re
from ipaddress import ip_address
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from playproof.core.errors import BadInput
from playproof.models.price_table import has_closed_weights, list_price
from playproof.models.prices import OUTPUT_MULTIPLE, UNKNOWN, Price, Pricing, flat

Protocol = Literal["systemone", "openai", "claude", "command", "python", "embedding"]
Dollars = Annotated[float, Meta(ge=0, le=1e6)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]

HTTP_PATHS = {"systemone": "/v1/systemone", "openai": "/chat/completions"}


class ModelConfig(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    protocol: Protocol
    model: str = ""  # for command, the command line; for python, FILE.py:FUNCTION
    url: str = ""
    key: str | None = None  # the name of the variable, never the key
    key_optional: bool = False
    price: Dollars | None = None  # for a million input tokens
    output_price: Dollars | None = None
    list_price: Dollars | None = None  # when it differs from the price paid
    reports_cost: bool = False
    rate: Positive | None = None  # requests a minute
    timeout: Positive | None = None
    context: Annotated[int, Meta(gt=0)] | None = None  # tokens that it reads before it cuts
    deterministic: bool = False
    pictures: bool | Literal["inline"] | None = None  # whether it takes them; "inline" is in the state itself
    label: str = ""
    extra: dict[str, Any] = {}  # more fields for each request body

    @property
    def endpoint(self) -> str:
        if self.protocol not in HTTP_PATHS:
            return {"embedding": "embedded"}.get(self.protocol, self.protocol)
        path = HTTP_PATHS[self.protocol]
        base = self.url.rstrip("/").removesuffix(path)
        return (base.removesuffix("/v1") if self.protocol == "systemone" else base) + path

    @property
    def origin(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}".lower()

    @property
    def charges(self) -> bool:
        pricing = self.pricing()
        return self.reports_cost or (pricing is not None and not pricing.paid.free)

    @property
    def writes(self) -> bool:
        return self.protocol not in ("systemone", "embedding")

    @property
    def takes_pictures(self) -> bool:
        """A chat server refuses those that it cannot take. A System One server may ignore them unseen."""
        if self.protocol in ("claude", "embedding"):
            return False
        return self.protocol != "systemone" if self.pictures is None else bool(self.pictures)

    @property
    def cacheable(self) -> bool:
        return self.protocol not in ("python", "command")  # their code can change

    def pricing(self) -> Pricing | None:
        """The model's price, or None if it has none and shows no sign of costing money."""
        if self.price is not None:
            paid = self._with_output(self.price)
            listed = paid if self.list_price is None else self._with_output(self.list_price)
            assumed = self.output_price is None and paid.rates[0].output
            return Pricing("input" if assumed else "given", paid, listed)
        if not self._is_hosted():
            return None
        found = list_price(self.url, self.model, self.extra) if self.model else None
        return Pricing("table", found, found) if found else UNKNOWN

    def _with_output(self, price: float) -> Price:
        if self.output_price is not None or not price or self.protocol not in ("openai", "claude"):
            return flat(price, self.output_price or 0)
        found = list_price(self.url, self.model, self.extra)
        if not found or not (rate := found.rates[0]).input:
            return flat(price, OUTPUT_MULTIPLE * price)
        return flat(price, rate.output * max(1, price / rate.input))

    def _is_hosted(self) -> bool:
        """Whether it may be a hosted model. A key or a name can show that a local address is a gateway."""
        if self.reports_cost or self.protocol == "claude":
            return True
        if not self.url:
            return False
        return (
            not _is_this_machine(urlsplit(self.url).hostname or "")
            or bool(self.key and (not self.key_optional or os.environ.get(self.key, "").strip()))
            or self.model.endswith(("-cloud", ":cloud"))  # Ollama passes these on
            or has_closed_weights(self.model)
        )

    def check(self) -> None:
        """Refuse bad fields. No message repeats the URL or `key`, which may hold a key by mistake."""
        if self.key is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key):
            raise BadInput("key must be the name of an environment variable, such as MY_API_KEY")
        if re.search(r"real\W*jev", self.label, re.IGNORECASE):
            raise BadInput("a label cannot say REAL JEV: that follows from the address and the model")
        if self.price is None and (self.output_price or self.list_price is not None):
            raise BadInput("output_price and list_price need a price beside them")
        if reserved := {"model", "state", "questions", "messages", "n", "stream"} & self.extra.keys():
            raise BadInput(f"extra cannot set {min(reserved)}")
        if "\0" in self.model:
            raise BadInput("model cannot hold a null character")
        if self.protocol in HTTP_PATHS:
            self._check_url()
        elif self.url:
            raise BadInput(f"the protocol {self.protocol} takes no url")

    def _check_url(self) -> None:
        from yarl import URL  # what the transport will read it with

        try:
            parts, host = urlsplit(self.url), URL(self.url).raw_host or ""
            whole = parts.scheme in ("http", "https") and host.encode("idna") and parts.port != 0
        except ValueError:
            whole = False
        if not whole or " " in self.url or not self.url.isprintable():
            raise BadInput("the URL must look like http://HOST:PORT or https://HOST/PATH")
        if "@" in parts.netloc or re.search("[?#]", self.url):
            raise BadInput("the URL is stored, so it cannot hold a password or a query: use a key variable")


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
