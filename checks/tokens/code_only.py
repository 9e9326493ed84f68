"""What `codeOnly` must return for Python, according to Python's own tokenizer."""

import io
import itertools
import re
import tokenize

TEXT_BETWEEN_FIELDS = (tokenize.FSTRING_MIDDLE, tokenize.TSTRING_MIDDLE)
OPENING_QUOTE = re.compile("\\w*(\"\"\"|'''|\"|')")


def blank(text: str) -> str:
    """One space for each UTF-16 unit, as JavaScript counts them."""
    return re.sub("[^\r\n]", " ", re.sub("[\U00010000-\U0010ffff]", "  ", text))


def blanked_ranges(text: str) -> list[tuple[int, int]]:
    lines = io.StringIO(text).readlines()
    line_starts = [0, *itertools.accumulate(map(len, lines))]

    def offset(position: tuple[int, int]) -> int:
        return line_starts[position[0] - 1] + position[1]

    ranges = []
    for token, following in itertools.pairwise(tokenize.generate_tokens(iter(lines).__next__)):
        if token.type == tokenize.COMMENT:
            ranges.append((offset(token.start), offset(token.end)))
        elif token.type == tokenize.STRING:
            opening = OPENING_QUOTE.match(token.string)
            start = offset(token.start)
            ranges.append((start + opening.end(), start + len(token.string) - len(opening[1])))
        elif token.type in TEXT_BETWEEN_FIELDS:
            # The token leaves out the second brace of `{{`.
            ranges.append((offset(token.start), offset(following.start)))
    return ranges


def code_only(text: str) -> str | None:
    """`text` without comments and the contents of strings, or None if it has no valid tokens."""
    try:
        ranges = blanked_ranges(text)
    except (tokenize.TokenError, SyntaxError):
        return None
    parts = []
    copied = 0
    for start, end in ranges:
        parts += [text[copied:start], blank(text[start:end])]
        copied = end
    return "".join(parts) + text[copied:]
