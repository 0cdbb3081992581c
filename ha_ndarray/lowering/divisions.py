"""Rewrites the divisions in a custom op's code as calls of the macros in `kernels/custom.cl`.

On x86, an integer division by zero, or of the least integer by -1, ends the process. The code keeps its lines.
This is no whole parser: it leaves alone what it could misread, and the caller falls back on code that it spoils.
"""

import re

_TOKEN = re.compile(
    r"""(?P<blank> \s+ | //[^\n]* | /\*.*?\*/ )
    | \#(?:\\\n|[^\n])* | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | \.?\d(?:[eEpP][+-]|[\w.])* | \w+ | \+\+ | -- | -> | && | [-+*/%&]= | .""",
    re.VERBOSE | re.DOTALL,
)
_TYPE = re.compile(
    r"T|bool|void|const|volatile|(un)?signed|(size|ptrdiff|u?intptr)_t|(__)?(private|constant)|struct|union|enum"
    r"|(__)?typeof(__)?"
    r"|(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?"
)
_HIDES_SYNTAX = re.compile(r"#\s*(?!\s|pragma)|\btypedef\b")
_MACROS = {"/": "HA_QUOTIENT", "%": "HA_REMAINDER"}
_HEADS = {"if", "while", "for", "switch"}
_KEYWORDS = _HEADS | {"return", "else", "do", "case"}
_PREFIXES = {"+", "-", "*", "&", "!", "~", "++", "--", "sizeof"}
_OPENING, _CLOSING = {"(", "[", "{"}, {")", "]", "}"}


def guarded(code: str) -> str:
    try:
        return code if _HIDES_SYNTAX.search(code) else _Rewriter(code).text()
    except LookupError:
        return code


def _is_word(token: str) -> bool:
    return bool(re.match(r"\.?\w|['\"]", token)) and token not in _KEYWORDS


class _Rewriter:
    def __init__(self, code: str) -> None:
        self.code = code
        self.matches = [match for match in _TOKEN.finditer(code) if not match["blank"]]
        self.tokens = [match[0] for match in self.matches] + [";"]
        self.partner: dict[int, int] = {}  # of each bracket
        unclosed = []
        for at, token in enumerate(self.tokens):
            if token in _OPENING:
                unclosed.append(at)
            elif token in _CLOSING:
                self.partner[at] = unclosed.pop()
                self.partner[self.partner[at]] = at

    def text(self) -> str:
        edited = self.tokens.copy()
        for at, token in enumerate(self.tokens):
            if token not in ("/", "%", "/=", "%="):
                continue
            start, macro = self._product_start(at), _MACROS[token[0]]
            if token in _MACROS and not re.match(r"[1-9]|\d*\.|sizeof$", self.tokens[at + 1]):
                edited[start], edited[at] = f" {macro}(({edited[start]}", "), ("
                edited[self._operand_end(at + 1) - 1] += "))"
            # The target is written twice, so it must have no effects of its own.
            elif token not in _MACROS and not re.search(r"\+\+|--|=|\w\(", "".join(self.tokens[start:at])):
                edited[at] = f"= {macro}(({' '.join(edited[start:at])}), ("
                edited[self._assignment_end(at + 1) - 1] += "))"
        ends = [0, *(match.end() for match in self.matches)]
        gaps = [self.code[end : match.start()] for end, match in zip(ends, self.matches, strict=False)]
        return "".join(map(str.__add__, gaps, edited, strict=False)) + self.code[ends[-1] :]

    def _is_cast(self, opening: int) -> bool:
        after = self.tokens[self.partner[opening] + 1]
        if self.tokens[opening] != "(" or _is_word(self.tokens[opening - 1]):  # a call, or sizeof
            return False
        return bool(_TYPE.fullmatch(self.tokens[opening + 1])) or _is_word(after) or after in ("!", "~")

    def _ends_operand(self, at: int) -> bool:
        if self.tokens[at] in ("++", "--"):
            return self._ends_operand(at - 1)
        if self.tokens[at] == ")":
            return self.tokens[self.partner[at] - 1] not in _HEADS and not self._is_cast(self.partner[at])
        return self.tokens[at] == "]" or _is_word(self.tokens[at])

    def _product_start(self, end: int) -> int:
        """Where the factors that are joined by `*`, `/` and `%`, and come before `end`, begin."""
        while True:
            token = self.tokens[end - 1]
            if token in (")", "]") and self.tokens[self.partner[end - 1] - 1] not in _HEADS:
                end = self.partner[end - 1]
            elif token in ("+", "-", "&") and self._ends_operand(end - 2):
                return end
            elif _is_word(token) or token in _PREFIXES or token in ("/", "%", ".", "->"):
                end -= 1
            else:
                return end

    def _operand_end(self, at: int) -> int:
        while self.tokens[at] in _PREFIXES or (self.tokens[at] == "(" and self._is_cast(at)):
            at = self._after(at)
        at = self._after(at)
        while (token := self.tokens[at]) in ("(", "[", "++", "--", ".", "->"):
            at = self._after(at) + (token in (".", "->"))
        return at

    def _assignment_end(self, at: int) -> int:
        questions = 0
        while (token := self.tokens[at]) not in _CLOSING and token != ";" and (questions or token not in (",", ":")):
            questions += (token == "?") - (token == ":")
            at = self._after(at)
        return at

    def _after(self, at: int) -> int:
        """Past one token, or a pair of brackets."""
        return (self.partner[at] if self.tokens[at] in _OPENING else at) + 1
