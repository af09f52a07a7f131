"""Words that are common to all vaults, and so make poor subjects. Ordinary language is in `text/language.py`."""

import re
from functools import lru_cache

from pmm_desktop.subjects.model import SubjectKind, key_of
from pmm_desktop.text.stems import singular
from pmm_desktop.text.words import fold

#: Words for running a journal, a folder of notes or an agent, whatever the work. Agents write them in English.
_HOUSEKEEPING = """
    openclaw clawd clawdbot claude agent agents subagent subagents assistant bot user users human owner
    session sessions conversation message messages chat system metadata untrusted context prompt prompts
    memory memories heartbeat heartbeats soul identity bootstrap workspace vault cron crons job jobs gateway
    skill skills tool tools plugin extension extensions script scripts config configs configuration setup
    summary summaries note notes log logs journal journals diary daily weekly monthly nightly
    today tomorrow yesterday morning afternoon evening night day days week weeks month hour hours time date
    todo todos task tasks done pending open active current status progress next step steps action actions item items
    update updates updated complete completed final new old latest last draft drafts wip phase part version
    issue issues bug bugs error errors fix fixes fixed test tests check checks review reviews result results
    lesson lessons learned learning learnings decision decisions question questions answer answers rule rules
    key important main core general other misc overview details background goal goals priorities preferences feedback
    file files folder folders accessed doc docs documentation readme index changelog license guide reference references
    project projects topic topics people person entities concepts sources resources areas inbox knowledge pages
    report reports plan plans template templates example examples archive archived backup backups
    output outputs data assets src lib bin tmp temp shared private public local global root home
    work worked working added created started finished continued reviewed wrote edited discussed checked
    commit commits repo repos repository branch merge push sync auto chore feat refactor add remove
    api apis url json yaml html cli ui id ok md pr utc gmt am pm
    nota notas notiz notizen заметки documentos dokumente memoria berichte informes relatorios rapports отчеты
    tareas tarefas aufgaben задачи archivo archiv архив агент агенты статус エージェント メモ タスク ファイル
    日志 总结 今日 明日 每日 完成 问题 任务 处理 计划 记录 结果 结论 状态 修复 检查
    配置 更新 文件 项目 记忆 系统 技能 工作 报告 报错
"""
HOUSEKEEPING = frozenset(_HOUSEKEEPING.split())
#: Kinds of work that every trade has. They can be part of a name, and are none alone.
_KINDS_OF_WORK = """
    infrastructure infra architecture analysis research design content operations ops engineering development dev
    audit workflow pattern gotchas coding monitoring automation integration runtime runbook fallback
    digest briefing article refactoring 工作流 frontend backend llm ai env cmd utils markdown frontmatter
"""
KINDS_OF_WORK = frozenset(map(singular, _KINDS_OF_WORK.split()))

#: Programs and services that many agents use.
_TOOLS = """
    Git, GitHub, GitHub Actions, GitHub Pages, GitLab, Docker, Docker Compose, Kubernetes, Terraform, Ansible, Helm,
    Nginx, Caddy, systemd, launchd, tmux, SSH, Tailscale, WireGuard, Cloudflare, AWS, Azure, Google Cloud, Vercel,
    Netlify, Heroku, Hetzner, Proxmox, Linux, Ubuntu, Debian, macOS, Windows, WSL, Android, iOS, Homebrew,
    Python, JavaScript, TypeScript, Node.js, npm, pnpm, React, Next.js, Vue, Vite, Tailwind, Django, FastAPI, Gradle,
    Kotlin, Java, Bash, pytest, Vitest, Playwright, Puppeteer, Selenium, Chrome, Chromium, Firefox, VS Code, FFmpeg,
    PostgreSQL, Postgres, MySQL, SQLite, Redis, MongoDB, Supabase, Firebase, Grafana, Prometheus, Sentry, Keycloak,
    Telegram, Discord, Slack, WhatsApp, iMessage, WeChat, Feishu, DingTalk, Gmail, Outlook, Google, Google Drive,
    Google Calendar, Google Sheets, Google Docs, Dropbox, Excel, Notion, Obsidian, Logseq, Jira, Trello, Todoist,
    Figma, Stripe, Shopify, WordPress, n8n, Zapier, Home Assistant, 1Password, Twitter, YouTube, Reddit, LinkedIn,
    Instagram, TikTok, Facebook, Claude Code, Anthropic, Opus, Sonnet, Haiku, OpenAI, ChatGPT, GPT, Codex, Copilot,
    Gemini, Grok, DeepSeek, Qwen, Kimi, MiniMax, GLM, Mistral, Ollama, OpenRouter, Hugging Face, Whisper, ElevenLabs,
    Perplexity, Brave Search, Tavily, MCP, ClawHub, 微信, 飞书, 钉钉
"""
#: The names of those tools, by `key_of`.
KNOWN_TOOLS = {key_of(name): name.strip() for name in _TOOLS.split(",")}

#: The words for each kind of subject in a heading, a folder's name or a note's type, in the common languages.
_KIND_WORDS = {
    SubjectKind.PROJECT: "projects?|projekte?|projekty|projets?|proyectos?|projetos?|progett[io]|projecten|projeler"
    "|проект[ыи]?|项目|項目|專案|プロジェクト|案件|프로젝트",
    SubjectKind.PERSON: "people|persons?|contacts|personen|kontakte|personnes|personas|contactos|pessoas|contatos"
    "|persone|люди|контакты|人物|联系人|聯絡人|連絡先|関係者|인물",
    SubjectKind.TOOL: "tools?|werkzeuge|outils|herramientas|ferramentas|strumenti|инструменты|工具|ツール|도구",
}
#: One word may come first or last, as in "Active Projects" and "Projets actifs".
_KIND_PATTERNS = {
    kind: re.compile(rf"[\W\d_]*(?:\w+ |[^\W\d_a-z]{{1,4}})?(?:{fold(called)})(?: \w+)?(?: ?\(.*\))?[\W\d_]*")
    for kind, called in _KIND_WORDS.items()
}
_BARE_KIND_PATTERNS = {kind: re.compile(rf"[\W\d_]*(?:{fold(called)})[\W_]*") for kind, called in _KIND_WORDS.items()}
_SINGULAR = re.compile(r"\b(project|projekt|projet|proyecto|projeto|progetto|проект|person|tool)\b")


@lru_cache(256)
def kind_listed_under(heading: str) -> SubjectKind | None:
    """The kind of subject that a heading such as "Active Projects" lists. "Project Structure" lists none."""
    text = fold(heading)
    if _SINGULAR.search(text):
        return None
    return next((kind for kind, pattern in _KIND_PATTERNS.items() if pattern.fullmatch(text)), None)


@lru_cache(4096)
def kind_called(word: str) -> SubjectKind | None:
    """The kind of subject that a folder's name or a note's type stands for, such as PERSON for "people"."""
    return next((kind for kind, pattern in _BARE_KIND_PATTERNS.items() if pattern.fullmatch(fold(word))), None)
