"""Colours the markdown in the editor."""

from enum import IntEnum

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QColor, QFont, QFontDatabase, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from pmm_desktop.ui.theme import SIZES, current_theme

#: By the name of its style, what is highlighted in a line. A later pattern's style replaces an earlier one's.
_PATTERNS = {
    "marker": r"^\s*(?:(?:[-*+]|\d{1,9}[.)])\s(?:\[[ xX]\]\s)?|>+|§$|-{3,}$)|\|",
    "emphasis": r"(?<![\w*])([*_])[^*_\s](?:[^*_]*[^*_\s])?\1(?![\w*])",
    "strong": r"\*\*[^*]+\*\*",
    "link": r"\[\[[^\[\]]+\]\]|\[[^\[\]]*\](?=\()|\bhttps?://\S+",
    "quiet": r"(?<=\])\([^()]*\)|<!--.*?-->",
    "code": r"`[^`]+`",
    "heading": r"^#{1,6}\s.*",
}
_EXPRESSIONS = {style: QRegularExpression(pattern) for style, pattern in _PATTERNS.items()}
_FIELD_NAME = QRegularExpression(r"^\s*[\w-]+:")
#: Highlighting a longer line would hold up typing in it.
_LONGEST_LINE = 5000


class _Within(IntEnum):
    """What the end of a line is inside. Qt gives a line that has no state -1."""

    PROSE = -1
    FRONT_MATTER = 1
    CODE = 2


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self._formats = _formats()

    def restyle(self) -> None:
        self._formats = _formats()
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        before, whole = _Within(self.previousBlockState()), self.currentBlock().length()
        is_rule, is_fence = text.rstrip() == "---", text.lstrip().startswith(("```", "~~~"))
        if before is _Within.FRONT_MATTER or (is_rule and not self.currentBlock().blockNumber()):
            self.setCurrentBlockState(
                _Within.PROSE if is_rule and before is _Within.FRONT_MATTER else _Within.FRONT_MATTER
            )
            self.setFormat(0, whole, self._formats["quiet"]) if is_rule else self._mark(text, _FIELD_NAME, "marker")
        elif before is _Within.CODE or is_fence:
            self.setCurrentBlockState(_Within.PROSE if is_fence and before is _Within.CODE else _Within.CODE)
            self.setFormat(0, whole, self._formats["code"])
        else:
            self.setCurrentBlockState(_Within.PROSE)
            for style, expression in _EXPRESSIONS.items() if len(text) <= _LONGEST_LINE else ():
                self._mark(text, expression, style)

    def _mark(self, text: str, expression: QRegularExpression, style: str) -> None:
        # Qt's own expressions count positions as its documents do, where an emoji is two characters.
        matches = expression.globalMatch(text)
        while matches.hasNext():
            found = matches.next()
            self.setFormat(found.capturedStart(), found.capturedLength(), self._formats[style])


def _formats() -> dict[str, QTextCharFormat]:
    theme, formats = current_theme(), {style: QTextCharFormat() for style in _PATTERNS}
    for style, tone in (("marker", "accent"), ("link", "accent"), ("quiet", "quiet"), ("heading", "accent")):
        formats[style].setForeground(theme.color(tone))
    for style in ("strong", "heading"):
        formats[style].setFontWeight(QFont.Weight.DemiBold)
    formats["emphasis"].setFontItalic(True)
    formats["code"].setFontFamilies([QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()])
    formats["code"].setProperty(QTextCharFormat.Property.FontPixelSize, SIZES.text)
    formats["code"].setBackground(QColor(theme.tint(theme.quiet, 0.12)))
    return formats
