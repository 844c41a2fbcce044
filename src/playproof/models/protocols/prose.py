"""Which option a reply's text names as its answer. Where there is doubt, it names none."""

import re
from contextlib import suppress
from typing import NamedTuple

from playproof.core.documents import decode_json
from playproof.core.errors import BadInput

_FIELDS = ("choice", "answer", "label")
_FIELD = r'"(?:choice|answer|label)"\s*:\s*"?'
_MARKUP = re.compile(r"```(?:json)?|[*`$]|\\boxed\{|\\text\{|</?answer>|(?m:^#+ )")
_LONGEST = 20_000  # characters; patterns are not tried on more

# A statement of the answer is a whole sentence, or a conclusion after ", so". That leaves out "not" and "if".
_START = r"(?:^|(?<=[.!?]\s)|(?<=\n)|(?<=[,;]\s)(?=(?:and )?(?:so|therefore|thus|hence)\b))[ \t]*"
_THEN = r"(?:(?:and|so|therefore|thus|hence|finally|overall|ok|okay|sure|in conclusion|I think)\b[, ]*){0,3}"
_WHICH = (
    r"(?:(?:the|my) )?(?:(?:final|correct|right|best|safest|chosen) )?(?:answer|choice|option|move|action)"
)
_SAYS = (
    rf"(?:here(?:'s| is) )?{_WHICH} *(?:(?:here )?(?:is|must be)\b *:?|[:=]|(?<=answer)\n)"
    r"|I(?:'ll| will| would|'d)? (?:choose|pick|select|go with|answer)\b *:?"
)
_REASON = r"[ ,(-]*\b(?:because|since|as)\b"
_END = rf"(?=[ \t}}]*(?:[.!](?:\s|$)|\n|$)|{_REASON})"
_EXPLAINS = re.compile(rf"[\s.!}}]*(?:$|{_REASON}|(?:explanation|reason|reasoning) *:)", re.IGNORECASE)
_DOUBT = re.compile(
    r"\?|\b(?:wait[,.!]|no[,.!]|actually|however|but|instead|alternatively|otherwise|unless|if|or|maybe"
    r"|perhaps|possibly|probably|might|unsure|not sure|wrong|incorrect|mistake|correction|sorry|oops|scratch"
    r"|second thought|kidding|although|though|example|format)(?!\w)",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(
    r"\b(?:if|unless|suppose|supposing|assuming|when|were|example|format)\b", re.IGNORECASE
)
_DENIES = re.compile(r"n't\b|\b(?:not|never|avoid|wrong|bad|worst|rule out)\b", re.IGNORECASE)
_FAVOURS = re.compile(
    r"\b(?:better|best|right|correct|also|too|as well|equally|safer?|good|fine|works?|prefer\w*"
    r"|answer|choice)\b",
    re.IGNORECASE,
)


class Named(NamedTuple):
    label: str
    at: int  # where the text names it


def named_outright(text: str, names: dict[str, str]) -> Named | None:
    """The answer of a text that is nothing else: JSON, a label or an option's name.

    Args:
        text: What the model wrote.
        names: The options by label.
    """
    bare = text.strip()
    if label := _label(bare, names):
        return Named(label, text.index(bare))
    fields = list(re.finditer(_FIELD, text))
    if len(fields) == 1:
        with suppress(BadInput):
            said = decode_json(bare.removeprefix("```json").strip("`"))
            values = [said[field] for field in _FIELDS if field in said] if isinstance(said, dict) else []
            if values and type(values[0]) in (str, int) and (label := _with_name(str(values[0]), names)):
                return Named(label, fields[0].end())
    bare = bare.strip(" \t\r\n*`'\"()[].")
    return Named(label, text.index(bare)) if (label := _label(bare, names)) else None


def named_in(content: str, names: dict[str, str]) -> Named | None:
    """The one answer that a whole reply gives, thinking aside.

    Args:
        content: What the model wrote.
        names: The options by label.
    """
    text = content.rpartition("</think>")[2]
    if "<think>" in text:
        return None
    found = named_outright(text, names)
    if not found and len(text) <= _LONGEST:  # blanks take the place of markup, so that positions hold
        found = _stated(_MARKUP.sub(lambda mark: " " * len(mark[0]), text).replace("\r", " "), names)
    return found and Named(found.label, found.at + len(content) - len(text))


def _stated(text: str, names: dict[str, str]) -> Named | None:
    option = _option_pattern(names)
    in_json = rf'\{{[^{{}}]*?{_FIELD}(?P<said>[^"{{}}]+)"?\s*(?:,[^{{}}]*)?\}}'
    statements = [
        match
        for pattern in (
            rf"{_START}{_THEN}(?:{_SAYS})\s*{option}{_END}",
            rf"{_START}{_THEN}(?:(?:{_SAYS})\s*)?{in_json}{_END}",
            rf"{_START}{_THEN}{option} +is (?=the|my){_WHICH}{_END}",
        )
        for match in re.finditer(pattern, text, re.IGNORECASE)
    ]
    opening = re.match(rf"\s*{option}{_END}", text, re.IGNORECASE)
    if opening and _EXPLAINS.match(text, opening.end()):  # else it may be the first of a list
        statements.append(opening)
    if not opening and (closing := re.search(r"\.[ \t]*\n\s*(?P<said>[A-Z])[ .]*\s*\Z", text)):
        statements.append(closing)
    statements.sort(key=lambda match: match.start("said"))
    quoted = re.findall(rf'{_FIELD}([^"{{}},]*)', text)
    labels = {_with_name(said, names) for said in [*quoted, *(match["said"] for match in statements)]}
    if not statements or len(labels) > 1 or not (label := labels.pop()):
        return None
    first = statements[0]
    if _is_supposed(text[: first.start()]) or _takes_back(text[first.end() :], label, names):
        return None
    return Named(label, first.start("said"))


def _option_pattern(names: dict[str, str]) -> str:
    """A label, a name, or a label with a name after it."""
    label, name = (
        "|".join(map(re.escape, sorted(each, key=len, reverse=True))) for each in (names, names.values())
    )
    both = rf"(?:{label})[ .):,-]+\(?(?:{name})"
    return rf"(?:option +)?[(\[\"']?(?P<said>{both}|{label}|{name})(?!\w)[)\]\"']?"


def _is_supposed(before: str) -> bool:
    """Whether the unfinished sentence before a statement makes it a case or an example."""
    lead = re.split(r"[.!?](?:\s|$)", before)[-1].rstrip().rpartition("\n")[2]
    if lead.endswith(":") and _DENIES.search(lead):
        return True
    return lead.endswith((":", ",", ";")) and bool(_SUPPOSES.search(lead))


def _takes_back(after: str, label: str, names: dict[str, str]) -> bool:
    """Whether the text `after` an answer casts doubt on it, or names another option except to reject it."""
    if _DOUBT.search(after) or re.search(rf"\b(?i:not) +{label}\b|\b{label} is(?: not|n't)", after):
        return True
    others = [word for other, name in names.items() if other != label for word in (other, name)]
    mention = re.compile(rf"(?<![\w'])(?:{'|'.join(map(re.escape, others))})(?![\w'])") if others else None
    for sentence in map(str.strip, re.split(r"[.!]\s|\n|:", after)):
        for match in mention.finditer(sentence) if mention else ():
            rest = sentence[match.end() :]
            is_a_word = match.start() == 0 and re.match(r"[AI] (?!it\b|then\b|is\b)[a-z]", sentence)
            if is_a_word and not _FAVOURS.search(rest):
                continue
            if _FAVOURS.search(sentence) or not re.match(r"\)? (?:is an?|would|leads|hits|runs)\b", rest):
                return True
    return False


def _with_name(said: str, names: dict[str, str]) -> str | None:
    """The label that `said` means: a label, an option's name, or both, as in "B. duck"."""
    said = said.strip()
    if label := _label(said, names) or _label(said.strip("()."), names):
        return label
    both = re.fullmatch(r"(\w+)[ .):,-]+(.+)", said)
    name = names.get(both[1].upper(), "").lower() if both else ""
    return both[1].upper() if both and name in (both[2].lower(), both[2].lower().strip("()")) else None


def _label(said: str, names: dict[str, str]) -> str | None:
    if said in names:  # labels are what was asked for, and one may be the name of another option
        return said
    exact = [label for label, name in names.items() if name == said]
    alike = exact or [label for label, name in names.items() if name.lower() == said.lower()]
    if alike:
        return alike[0] if len(alike) == 1 else None
    return said.upper() if said.upper() in names else None
