import pytest

from pmm_desktop.text.rules import announces_rules, is_rule

RULES = [
    "- Never fire the kiln at night",
    "Use `uv` to install.",
    "- Oil the mower",
    "The lid is hot, so open it slowly.",
    "| Glazes | Keep away from food |",
    "- When the cone bends, the firing ends",
    "**Lesson:** stoneware cracks in a draught",
    "⚠ The lid is hot",
    "- [ ] Roof",
    "- [x] Order clay. Don't buy from Bo again",
    "- Ana prefers short answers",
    "提交前必须跑测试",
    "请用中文",
    "开窑前先看温度",
    "It is shared. Serialize anything that writes.",
    "コミット前にテストを実行すること",
    "답변은 한국어로 해 주세요",
    "Отвечай кратко",
    "Vor dem Commit die Tests ausführen",
    "Utilisez des tabulations",
    "Responde en español",
    "Não apague arquivos",
]
FACTS = [
    "- The kiln is in the shed",
    "| Kiln | Fires pots |",
    "- **Test:** `pytest`",
    "- `never.py` holds the clock",
    "- [x] Order the clay",
    "- ~~Never fire at night~~",
    "Cleaned the wheel in March.",
    "主要数据在北京, 用户是陶工",
    "窯は小屋にあります",
    "가마는 창고에 있다",
    "Печь стоит в сарае",
    "Der Ofen steht im Schuppen",
    "Le four est dans la remise",
    "El horno está en el cobertizo",
    "O forno fica no galpão",
    "",
]


@pytest.mark.parametrize("text", RULES + FACTS)
def test_a_rule_is_told_from_a_fact(text):
    assert is_rule(text) == (text in RULES)


def test_a_heading_or_a_lead_in_can_announce_rules():
    assert all(map(announces_rules, ["## Code style", "Never:", "**Do**", "critical_instructions", "### 注释规范"]))
    assert all(map(announces_rules, ["## Before editing", "## 工作协议", "## Commands"]))
    assert not any(map(announces_rules, ["## Architecture", "The shed holds:", "## Test"]))
