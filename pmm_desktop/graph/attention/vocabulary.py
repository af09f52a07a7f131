"""The keywords that say which project a session was about, and what type of work it was."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pmm_desktop.files.settings import Project
from pmm_desktop.text.tokens import keyword_tokens


def _split(keywords: str) -> tuple[str, ...]:
    return tuple(keywords.split(", "))


DEFAULT_PROJECTS = (
    Project("Memory System", "#c8a84b", _split("memory, memories, recall, compaction, 记忆")),
    Project("Publishing", "#22c55e", _split("publish, published, publishing, blog, newsletter, article, 发布, 文章")),
    Project("Skills", "#34d399", _split("skill, skills, plugin, plugins, 技能")),
    Project("Video + Social", "#ef4444", _split("youtube, video, podcast, twitter, tiktok, instagram, 视频")),
    Project(
        "Infrastructure", "#60a5fa", _split("server, docker, deploy, deployed, backup, backups, dns, 部署, 服务器")
    ),
    Project("Research", "#a78bfa", _split("research, researched, paper, papers, survey, 研究, 调研")),
    Project("GitHub", "#f0f6ff", _split("github, pull request, repo, repository, 仓库")),
    Project("Automation", "#fb923c", _split("cron, automation, automated, scheduler, webhook, 定时任务, 自动化")),
    Project("Models", "#e879f9", _split("model, models, llm, ollama, openrouter, embeddings, 模型")),
    Project("Business", "#ec4899", _split("business, customer, customers, pricing, marketing, sales, 客户, 营销")),
    Project("Finances", "#fbbf24", _split("finance, finances, budget, invoice, invoices, tax, bitcoin, 财务, 预算")),
    Project("Mail + Calendar", "#d4a373", _split("email, emails, inbox, calendar, meeting, 邮件, 会议")),
    Project("Knowledge Base", "#67e8f9", _split("obsidian, notion, wiki, knowledge base, second brain, 知识库")),
)
GENERAL = "general"
SESSION_TYPES = {
    "planning": _split("plan, plans, planned, planning, roadmap, strategy, priorities, milestone, 计划, 规划"),
    "coding": _split(
        "code, coding, bug, debug, debugged, refactor, refactored, implemented, tests, script, 代码, 脚本"
    ),
    "publishing": _split("publish, published, publishing, draft, drafted, article, blog, newsletter, 发布, 文章"),
    "research": _split("research, researched, investigated, compared, analysis, paper, papers, 研究, 调研, 分析"),
    "memory": _split("memory, memories, recall, consolidated, compaction, remember, 记忆"),
    "infrastructure": _split("infrastructure, server, docker, deploy, deployed, cron, config, backup, 部署, 配置"),
    GENERAL: (),
}


class KeywordCounter:
    """Counts whole-word keywords in a text, and totals them by the project or session type that lists them."""

    def __init__(self, keywords: Mapping[str, Iterable[str]]) -> None:
        self._by_first_word: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for name, listed in keywords.items():
            for keyword in filter(None, map(keyword_tokens, listed)):
                self._by_first_word[keyword[0]].append((keyword, name))

    def count(self, found: list[str]) -> Counter[str]:
        known = self._by_first_word
        return Counter(
            name
            for at in [at for at, word in enumerate(found) if word in known]
            for keyword, name in known[found[at]]
            if found[at : at + len(keyword)] == keyword
        )
