"""The estimate of tokens, against counts made with the o200k tokenizer."""

import pytest

from pmm_desktop.text.token_count import estimate_tokens, tokens_in_bytes

SAMPLES = {
    "english": (
        "# Releases\n\n"
        "- Deploy on Tuesdays, and never after 16:00.\n"
        "- **Ask Maya** before you change the database schema; see [the checklist](docs/release.md).\n"
        "- The staging server was moved on 2026-03-14.\n",
        53,
    ),
    "python": (
        "def total_price(items: list[Item], tax_rate: float = 0.2) -> float:\n"
        '    """Add up the prices."""\n'
        "    subtotal = sum(item.price * item.count for item in items)\n"
        "    return round(subtotal * (1 + tax_rate), 2)\n",
        58,
    ),
    "russian": (
        "Мы выпускаем новую версию по вторникам. "
        "Перед изменением схемы базы данных нужно спросить Майю и сделать резервную копию.\n",
        29,
    ),
    "chinese": (
        "我们每周二发布新版本。修改数据库结构之前，请先询问负责人，并且备份所有数据。测试服务器已经搬到新的机房。\n",
        33,
    ),
    "mixed": (
        "## 发布流程\n\n"
        "- 先运行 `npm test`，通过后再合并到 main 分支。\n"
        "- 部署脚本在 `scripts/deploy.sh`，需要 Docker 和管理员权限。\n",
        42,
    ),
    "german": (
        "Wir veröffentlichen jeden Dienstag eine neue Version. "
        "Vor einer Änderung der Datenbank muss Maya gefragt und eine Sicherung angelegt werden.\n",
        26,
    ),
    "japanese": (
        "毎週火曜日に新しいバージョンを公開します。"
        "データベースを変更する前に、必ず担当者に確認してバックアップを取ってください。\n",
        39,
    ),
    "korean": (
        "매주 화요일에 새 버전을 배포합니다. 데이터베이스를 변경하기 전에 담당자에게 확인하고 백업을 만들어 주세요.\n",
        30,
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_estimate_is_near_the_true_count(name):
    text, true_count = SAMPLES[name]
    assert abs(estimate_tokens(text) - true_count) <= 0.15 * true_count + 1  # Rounding matters in so short a text.


@pytest.mark.parametrize(("text", "count"), [("", 0), (" ", 1), ("word", 1), ("\ud800", 1)])
def test_only_an_empty_text_has_no_tokens(text, count):
    assert estimate_tokens(text) == count


def test_an_unread_file_is_estimated_from_its_size():
    text, true_count = SAMPLES["english"]
    assert tokens_in_bytes(len(text.encode())) == pytest.approx(true_count, rel=0.15)
    assert tokens_in_bytes(0) == 0
