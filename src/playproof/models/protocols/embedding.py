"""The embedded phrase matcher: a small pretrained ONNX embedding model, run in this process."""

import logging
import os
from collections.abc import Sequence
from functools import lru_cache
from hashlib import file_digest
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from playproof.core.errors import BadInput
from playproof.core.keys import excerpt
from playproof.core.question import Question, top_answer
from playproof.models.base import Model, Reply, Usage
from playproof.models.phrases import match

log = logging.getLogger(__name__)

_MATCHER_VERSION = 1  # raised when the scoring changes, so that cached answers are not reused
_PINNED = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_DEFAULT_WINDOW = 256


class Client(Model):
    most_in_flight = 1

    def prepare(self) -> None:
        # Its builds report to Microsoft, unless this is set before it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        name = self.config.model
        weights, tokenizer, revision = _in_folder(Path(name)) if Path(name).is_absolute() else _from_hub(name)
        self.version = f"{Path(name).name}@{revision[:12]} (matcher {_MATCHER_VERSION})"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # phrases are short, and idle threads spin
        options.log_severity_level = 4
        self._embed = lru_cache(maxsize=20_000)(self._embed_anew)
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            loaded = Tokenizer.from_file(str(tokenizer))
            self._window = loaded.truncation.max_length if loaded.truncation else _DEFAULT_WINDOW
            loaded.padding = loaded.truncation = None
            self._tokenizer = loaded.compile()
            self._embed_anew("ready")
        except Exception as error:  # both libraries raise kinds of their own
            raise BadInput(f"{name} does not work as an embedding model: {excerpt(str(error))}") from None

    async def ask(self, questions: Sequence[Question]) -> Reply:
        read: dict[str, int] = {}

        def vectors(phrases: tuple[str, ...]) -> NDArray[np.float32]:
            embedded = [self._embed(phrase) for phrase in phrases]
            read.update((phrase, tokens) for phrase, (_, tokens) in zip(phrases, embedded, strict=True))
            return np.array([vector for vector, _ in embedded])

        def best_matches(phrases: tuple[str, ...], others: tuple[str, ...]) -> tuple[float, ...]:
            return tuple((vectors(phrases) @ vectors(others).T).max(axis=1).tolist())

        shares = {question.role: match(question, best_matches) for question in questions}
        raw, usage = msgspec.json.encode(shares), Usage(sum(read.values()))
        return self.make_reply(
            questions, lambda asked: top_answer(shares[asked.role]), raw, usage, self.version
        )

    def _embed_anew(self, phrase: str) -> tuple[NDArray[np.float32], int]:
        """The mean token vector at length 1, and the token count. Long text is read whole, in windows."""
        ids = self._tokenizer.encode(phrase).ids
        inner, step = ids[1:-1], self._window - 2
        windows = [
            ids[:1] + inner[start : start + step] + ids[-1:] for start in range(0, len(inner) or 1, step)
        ]
        total = np.sum([self._token_vectors(window).sum(axis=0) for window in windows], axis=0)
        return total / np.linalg.norm(total), len(ids)

    def _token_vectors(self, ids: list[int]) -> NDArray[np.float32]:
        row = np.array([ids], dtype=np.int64)
        inputs = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output = self._session.run(
            None, {given.name: inputs[given.name] for given in self._session.get_inputs()}
        )
        return np.atleast_2d(output[0][0])


def _in_folder(folder: Path) -> tuple[Path, Path, str]:
    try:
        weights = folder / _WEIGHTS if (folder / _WEIGHTS).exists() else folder / "model.onnx"
        with weights.open("rb") as file:
            digest = file_digest(file, "sha256")
        digest.update((folder / _TOKENIZER).read_bytes())
    except OSError as error:
        wanted = f"{_TOKENIZER}, and model.onnx or {_WEIGHTS}"
        raise BadInput(f"{folder} must hold {wanted} ({error.strerror})") from None
    return weights, folder / _TOKENIZER, digest.hexdigest()


def _from_hub(name: str) -> tuple[Path, Path, str]:
    """A model's weights, tokenizer and commit. Files that are here are used without asking the hub."""
    from huggingface_hub import try_to_load_from_cache

    def fetched(file: str, revision: str | None) -> Path:
        if isinstance(kept := try_to_load_from_cache(name, file, revision=revision), str):
            return Path(kept)
        from huggingface_hub import hf_hub_download

        log.warning("Downloading %s of %s from huggingface.co. This happens once.", file, name)
        return Path(hf_hub_download(name, file, revision=revision))

    try:
        weights = fetched(_WEIGHTS, _PINNED.get(name))
        commit = weights.parents[1].name
        tokenizer = fetched(_TOKENIZER, commit)  # the branch may have moved since the weights came
    except Exception as error:  # the hub's client raises kinds from several libraries
        raise BadInput(
            f"{name} is not a folder, and its {_WEIGHTS} and {_TOKENIZER} could not be downloaded "
            f"({excerpt(str(error))})"
        ) from None
    return weights, tokenizer, commit
