"""Put a job's questions to the model, and store the changes that pass the app's checks as one proposal."""

from collections.abc import Callable
from contextlib import closing, suppress

import msgspec
from msgspec import Struct

from pmm_desktop.models.chat import Chat, ChatError, Json
from pmm_desktop.problems import PmmError, Progress, Stage
from pmm_desktop.proposals.intake import LONGEST_REASON, Intake
from pmm_desktop.proposals.of_vault import propose
from pmm_desktop.proposals.request import Edit, Evidence, Naming, Request
from pmm_desktop.service.jobs.job import Item, Job, Question
from pmm_desktop.service.messages import JobDone, RunJob
from pmm_desktop.service.opening import open_vault
from pmm_desktop.text.phrasing import count, shorten
from pmm_desktop.text.token_count import estimate_tokens
from pmm_desktop.vault.vault import Vault

#: A model on a laptop may take minutes over one request. The user can cancel.
_SECONDS_FOR_A_REPLY = 900
#: A reply may be as long as its prompt, and this much more.
_SPARE_TOKENS = 400
_MOST_FAILURES = 3
_LONGEST_WHY = 200


class _Change(Struct, frozen=True):
    item: int
    why: str
    text: str
    passage: int = 0
    name: str = ""


class _Reply(Struct, frozen=True):
    changes: list[_Change]


def run_job(request: RunJob, send: Callable[[Progress], None]) -> JobDone:
    job, chat = request.job, Chat(request.endpoint)
    changes, failures, answered = dict[Item, _Change](), list[str](), 0
    for done, question in enumerate(job.questions):
        if len(failures) < _MOST_FAILURES:
            send(Progress("Asking the model", done, len(job.questions)))
            try:
                changes |= _ask(chat, job, question)
                answered += 1
            except ChatError as error:
                failures.append(str(error))
    if not answered:
        return JobDone(f"The model at {request.endpoint.url} failed: {failures[-1]}.")
    unanswered = len(job.questions) - answered
    gap = f" {unanswered} of {count(len(job.questions), 'request')} got no answer: {failures[-1]}." if failures else ""
    try:
        with closing(open_vault(request.root, None)) as loader:
            stored = loader.run(_store, job, changes, chat.model or "The model")
    except PmmError as error:
        return JobDone(f"No proposal was made. {error}{gap}")
    return JobDone(stored.message + gap, stored.proposal)


def _ask(chat: Chat, job: Job, question: Question) -> dict[Item, _Change]:
    text = chat.reply(
        job.instructions,
        question.prompt,
        schema=_schema_for(question),
        most_tokens=estimate_tokens(question.prompt) + _SPARE_TOKENS,
        seconds=_SECONDS_FOR_A_REPLY,
    )
    try:
        changes = msgspec.json.decode(text, type=_Reply).changes
    except (msgspec.DecodeError, RecursionError) as error:
        raise ChatError("its reply is cut short, or is not the JSON that was asked for") from error
    return {question.items[one.item - 1]: one for one in reversed(changes) if 1 <= one.item <= len(question.items)}


def _schema_for(question: Question) -> Json:
    """The reason comes before the text, so that a model thinks before it writes."""

    def strict(fields: Json) -> Json:
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    def number_up_to(last: int) -> Json:
        return {"type": "integer", "enum": list(range(1, last + 1))}

    items, text = question.items, {"type": "string"}
    fields = {"item": number_up_to(len(items)), "why": text}
    fields |= {"passage": number_up_to(max(len(item.passages) for item in items))} if items[0].passages else {}
    fields |= {"name": text} if items[0].subject else {}
    return strict({"changes": {"type": "array", "items": strict(fields | {"text": text}), "maxItems": len(items)}})


def _store(vault: Vault, job: Job, changes: dict[Item, _Change], model: str) -> JobDone:
    """A change that an agent would be asked to mend is left out, since the model is not asked again."""
    vault.need(Stage.FILES)
    intake, reasons = Intake(vault), list[str]()
    edits, evidence, subjects = list[Edit](), list[Evidence](), list[Naming]()
    for item in (item for question in job.questions for item in question.items if item in changes):
        change = changes[item]
        with suppress(PmmError):
            if item.subject:
                intake.naming(naming := Naming(item.subject, change.name, None, change.text))
                subjects.append(naming)
            else:
                own, quotes = _checked(intake, item, change)
                edits, evidence = edits + own, evidence + quotes
            reasons.append(f"- {shorten(' '.join(change.why.split()), _LONGEST_WHY)}")
    refused = len(changes) - len(reasons)
    left_out = f" {count(refused, 'answer')} changed nothing or failed the app's checks." * bool(refused)
    if not reasons:
        return JobDone(f"The model proposes no change.{left_out}")
    reason = shorten("\n".join(dict.fromkeys(reasons)), LONGEST_REASON)
    proposal, _ = propose(vault, Request(job.title, reason, edits, list(dict.fromkeys(evidence)), subjects), model)
    return JobDone(f"The model proposes {count(len(proposal.edits), 'edit')}.{left_out}", proposal.id)


def _checked(intake: Intake, item: Item, change: _Change) -> tuple[list[Edit], list[Evidence]]:
    quotes = [quote for number, quote in enumerate(item.passages, 1) if number == change.passage]
    if item.passages and not quotes:
        raise PmmError("It cites no passage.")
    edits = [Edit(item.file, item.old, change.text.strip("\n")), *item.further_edits]
    for edit in edits:
        intake.edit(edit)
    for quote in quotes:
        intake.quote(quote)
    return edits, quotes
