"""The verb that a free answer names, looked up in WordNet's database files."""

import re
from pathlib import Path

from afford_ros.errors import AffordError

DEBIAN = Path("/usr/share/wordnet")
_ENDINGS = (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
"""WordNet's rules for regular verbs, in the order that they are tried."""
_OPENING = re.compile(
    r"^(?:(?:you|i|we|one|it|they) (?:can|could|would|may) )?(?:be )?"
    r"(?:(?:used?|for|to) (?:it |them )?(?=to |for ))?(?:to |for )?"
)
_PRONOUNS = {"it", "them", "something", "things"}
_LONGEST = 4


class WordNet:
    """Reads index.verb, verb.exc and index.noun, which every distribution of WordNet has."""

    def __init__(self, folder: Path = DEBIAN) -> None:
        if (folder / "dict").is_dir():  # Princeton's archive
            folder /= "dict"
        self.files = [folder / name for name in ("index.verb", "index.noun", "verb.exc")]
        self._verbs = {line[0] for line in _lines(folder / "index.verb") if line[1] == "v"}
        self._nouns = {line[0] for line in _lines(folder / "index.noun")}
        self._irregular = {line[0]: line[1:] for line in _lines(folder / "verb.exc")}
        if not self._verbs:
            raise AffordError(f"{folder / 'index.verb'} lists no verbs")

    def verb(self, answer: str) -> str | None:
        """The longest verb that the answer starts with: "picking it up" is "pick-up"."""
        text = _OPENING.sub("", " ".join(re.findall(r"[^\W_]+", answer.lower())))
        words = [word for word in text.split() if word not in _PRONOUNS]
        for length in range(min(len(words), _LONGEST), 0, -1):
            if length == 1 < len(words) and "_".join(words) in self._nouns:
                return None  # "shower cap" is not showering
            for base in self._bases(words[0]):
                phrase = [base, *words[1:length]]
                if {"_".join(phrase), "-".join(phrase)} & self._verbs:
                    return "-".join(phrase)
        return None

    def _bases(self, word: str) -> list[str]:
        """The word itself comes first, so "saw" is not the past of "see"."""
        regular = [word[: -len(old)] + new for old, new in _ENDINGS if word.endswith(old)]
        return [word, *self._irregular.get(word, regular)]


def _lines(path: Path) -> list[list[str]]:
    """Each line's fields. The licence at the top is indented."""
    try:
        text = path.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise AffordError(
            f"cannot read WordNet's {path}: {error.strerror}; "
            "`apt install wordnet-base` installs it, or name its folder with --wordnet"
        ) from None
    lines = (line.split() for line in text.splitlines() if not line.startswith(" "))
    return [fields for fields in lines if len(fields) > 1]
