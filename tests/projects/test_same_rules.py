import pytest

from pmm_desktop.service.projects.same_rules import key_of

RULE = "- Never push to the main branch with `--force`."


@pytest.mark.parametrize(
    ("other", "is_same"),
    [
        ("1. **never** push to main branch with --force", True),
        ("Please never push to a main branch with `--force`!", True),
        ("- Never push to the main branch with `--force-with-lease`.", False),
        ("- Always push to the main branch with `--force`.", False),
        ("- Never push to the main branch with `--force`, unless I ask.", False),
    ],
)
def test_only_the_same_words_are_the_same_rule(other, is_same):
    assert (key_of(other) == key_of(RULE)) == is_same


def test_a_short_rule_is_not_compared():
    assert (key_of("- Run the tests"), bool(key_of(RULE))) == ("", True)
