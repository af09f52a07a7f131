"""The phrases of a journal that could be the name of a project."""

import re
from collections import Counter
from collections.abc import Iterator

from pmm_desktop.parsing.words import CJK, CJK_CHARACTER, fold, segment

Phrase = tuple[str, ...]
LONGEST_PHRASE = 3
_NOISE = re.compile(r"`[^`\n]*`|\w+://\S+|<[^<>\n]*>|\]\([^()\n]*\)|(?<![\w.~-])[\w.~-]*+[/@]\S+", re.ASCII)
#: Words joined by a space or a hyphen. Any other mark ends a run, and so does a word that starts with a digit.
_WORD = rf"(?<![^\W{CJK}])(?<![.'’])[^\W\d_{CJK}][^\W_{CJK}]{{0,30}}+(?![^\W{CJK}]|\.[a-z]|['’]t)"
_RUN = re.compile(rf"(?:(?:[{CJK}]+|{_WORD})[ -]?)+")
_PIECE = re.compile(rf"[{CJK}]+|[^ {CJK}-]+")
#: Words that run a journal or an agent, whatever the work was.
_HOUSEKEEPING_WORDS = """
    openclaw claude agent agents assistant user human session sessions conversation message messages
    system metadata untrusted
    summary note notes log logs journal daily today tomorrow yesterday morning afternoon evening night week
    todo todos task tasks done pending status update updates updated complete completed next step steps
    issue issues fix fixes fixed lesson lessons learned decision decisions key file files accessed project projects
    work worked working added created started finished continued reviewed wrote edited discussed checked
    monday tuesday wednesday thursday friday saturday sunday january february march april june july august
    september october november december jan feb mar apr jun jul aug sep oct nov dec utc gmt am pm
    日志 总结 今日 明日 每日 完成 问题 任务 处理 计划 记录 结果 结论 状态 修复 检查
"""
HOUSEKEEPING = frozenset(_HOUSEKEEPING_WORDS.split())


def runs_of(line: str) -> Iterator[list[str]]:
    """The stretches of words in a line, as written."""
    for run in _RUN.findall(_NOISE.sub("|", line[:2000])):
        pieces = _PIECE.findall(run)
        yield pieces if run.isascii() else [w for p in pieces for w in (segment(p) if is_cjk(p) else [p])]


def phrases_of(run: list[str], stop_words: frozenset[str]) -> Iterator[tuple[Phrase, int]]:
    """Each phrase with where it starts. None has a stop word."""
    folded = [fold(word) for word in run]
    for start in range(len(run)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(run)) + 1):
            if folded[end - 1] in stop_words and not (run[end - 1].isupper() and len(run[end - 1]) == 2):
                break
            if end > start + 1 or len(folded[start]) > 1:
                yield tuple(folded[start:end]), start


def spelled(words: Phrase | list[str]) -> str:
    text = " ".join(words)
    return text if text.isascii() else re.sub(rf" (?=[{CJK}])|(?<=[{CJK}]) ", "", text)


def is_cjk(word: str) -> bool:
    return bool(CJK_CHARACTER.match(word))


class Language:
    """What is ordinary in the languages that some words are in. English always is: agents write it."""

    def __init__(self, counts: Counter[str]) -> None:
        # Both load large tables, which only this feature needs.
        import stopwordsiso
        import wordfreq

        listed = {
            language: frozenset(map(fold, stopwordsiso.stopwords(language)))
            for language in sorted(stopwordsiso.langs() & wordfreq.available_languages().keys() - {"en"})
        }
        english = stopwordsiso.stopwords("en")
        shares = Counter({language: sum(counts[w] for w in stop - english) for language, stop in listed.items()})
        other, hits = shares.most_common(1)[0]
        languages = ["en", other] if hits > counts.total() * 0.03 else ["en"]
        self._frequencies: dict[str, float] = {}
        for language in languages:
            # Its words come in buckets, each a hundredth of a power of ten rarer than the last.
            for rarity, bucket in enumerate(wordfreq.get_frequency_list(language)):
                for word in filter(counts.__contains__, map(fold, bucket)):
                    self._frequencies.setdefault(word, 10 ** (-rarity / 100))
            wordfreq.get_frequency_list.cache_clear()
        # The lists are generous: English has "home" and "site". Only their commonest words never begin a name.
        every = english.union(*(listed[language] for language in languages[1:]))
        self.stop_words = frozenset(
            word for word in every if self.frequency(word) > 6e-4 or (len(word) == 1 and not is_cjk(word))
        )
        self.weak_words = frozenset(every) | HOUSEKEEPING

    def frequency(self, word: str) -> float:
        """Its share of ordinary text; 0 for a word that no list has."""
        return self._frequencies.get(word, 0)
