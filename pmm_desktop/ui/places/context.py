"""Context: all that the agent is given and in what order, what it costs, and how to make room."""

from functools import partial
from pathlib import Path

from pmm_desktop.agents.source import Loads
from pmm_desktop.context.budget import Budget, Given, Growth
from pmm_desktop.problems import Problem
from pmm_desktop.proposals.tasks import FIT
from pmm_desktop.repair.repairs import MoveSection, Repair, Room, Suggestion
from pmm_desktop.service.calls import Call, features
from pmm_desktop.service.messages import Refresh
from pmm_desktop.service.projects.same_rules import SameRule
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count, tokens_text
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.ui.detail import Detail, DetailPane
from pmm_desktop.ui.dialogs.ask import AskDialog
from pmm_desktop.ui.panels.charts import ShareBar
from pmm_desktop.ui.panels.linked_text import Links
from pmm_desktop.ui.panels.rows import Choice, Empty
from pmm_desktop.ui.places import context_text
from pmm_desktop.ui.places.context_rows import Group, Whole, rows_of
from pmm_desktop.ui.places.list_place import ListPlace
from pmm_desktop.ui.projects import Projects
from pmm_desktop.ui.repairer import Repairer
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.theme import SIZES
from pmm_desktop.ui.widgets import STRETCH, Switch, column, holder, label, row

_NOTHING = Empty("Nothing is given at the start", "This agent reads these notes only when it needs them.", "file-text")


class ContextPlace(ListPlace):
    title = "Context"

    def __init__(self, state: WindowState, projects: Projects, repairer: Repairer, detail: DetailPane) -> None:
        super().__init__(state, projects, repairer, detail)
        #: Each is None while it is being worked out.
        self.budget: Budget | None = None
        self.room: Room | None = None
        self.growth: Growth | None = None
        #: The id of the agent that the user has switched to. Empty for the project's own.
        self._agent = ""
        #: By a suggestion's file and text, whether the user has ticked it or unticked it.
        self._ticks: dict[tuple[str, str], bool] = {}
        #: The path of the file to choose once it is listed.
        self._wanted = ""
        self.headline, self.total, self.shares = label("", "headline"), label("", "quiet"), ShareBar()
        self.agents: Switch | None = None
        self._agents_row = row(STRETCH)
        self.head = holder(column(self._agents_row, self.headline, self.total, self.shares))
        self.head.setContentsMargins(16, SIZES.margin - 10, 16, SIZES.gap)
        self.setLayout(column(self.head, self.list, spacing=0))
        state.context_wanted.connect(self._want)
        projects.changed.connect(self._follow_projects)

    @property
    def has_detail(self) -> bool:
        return self.budget is None or bool(self.list.rows)

    def reset(self) -> None:
        self.budget = self.room = self.growth = None
        self._agent, self._ticks, self._wanted = "", {}, ""
        self.headline.setText("Given at every start")
        self.total.setText("Measuring…")
        self.shares.show_shares([])
        self._show_agents({})
        self.head.show()
        self.show_rows([])

    def refresh(self) -> None:
        self.connection.ask(
            "budget", Call(features.context.of_vault.budget, self._agent), then=self._show, otherwise=self._fail
        )

    def show_detail(self) -> None:
        assert self.budget
        match self.list.value:
            case Whole():
                detail = self._whole_detail(self.budget)
            case Given() as given if given.source.path and not given.file and self.state.root:
                call = Call(features.context.of_vault.first_lines, given.source.path)
                self.ask_for_detail(self.state.root, call, partial(self._file_detail, self.budget, given))
                return
            case Given() as given:
                detail = self._file_detail(self.budget, given)
            case Group() as group:
                note = f"{group.about}. About {tokens_text(group.tokens)} tokens in all."
                detail = Detail(
                    group.title, note, body=partial(context_text.group_page, group=group, use=self.budget.use)
                )
            case SameRule() as rule:
                keep = Choice(
                    "Keep it once, for every project", partial(self.repairer.offer_keeping_once, rule), is_primary=True
                )
                names = {project.root: project.name for project in self.projects.all.values()}
                page = partial(context_text.same_rule_page, rule=rule, names=names)
                detail = Detail(plain_text(rule.text), context_text.ABOUT_KEEPING_ONCE, [keep], page)
            case refusal:
                assert isinstance(refusal, Problem)
                detail = Detail(refusal.file, refusal.message)
        self.detail.show_detail(detail, in_place=detail.title == self.detail.detail.title)

    def follow_link(self, target: Passage | Repair | Suggestion) -> None:
        if isinstance(target, Suggestion):
            self._ticks[target.path, target.text] = not self._is_ticked(target)
            self.show_detail()
            self.detail.text.focus_link(target)
        elif isinstance(target, MoveSection) and self.room:
            self.repairer.offer_moving_out(target, self.room.folders[target.heading.file])
        else:
            super().follow_link(target)

    def _whole_detail(self, budget: Budget) -> Detail:
        ways = self.room.suggestions if self.room else None

        def page(links: Links) -> str:
            return "".join(
                [
                    context_text.last_start_card(budget),
                    context_text.ways_card(links, ways, self._is_ticked, budget, names_files=True),
                    context_text.growth_card(
                        links, self.growth, self.detail.text.viewport().width() - 2 * SIZES.margin
                    ),
                ]
            )

        ask = Choice("Ask the agent", lambda: AskDialog(self, self.state, FIT).open())
        return Detail("Make room", budget.method, [*self._room_choices(ways or []), ask], page)

    def _file_detail(self, budget: Budget, given: Given, first_lines: list[str] | None = None) -> Detail:
        source, file = given.source, given.file
        place = Passage(source.path, file.unloaded.first if file and file.unloaded else 0)
        ways = [way for way in self.room.suggestions if way.path == source.path] if self.room and file else []
        choices = self._room_choices(ways)
        if source.path:
            choices += [
                Choice("Read", partial(self.state.read, place)),
                Choice("Edit", partial(self.state.editing_wanted.emit, place), "E"),
            ]
        elif source.can_be_added:
            choices.append(Choice("Add to this project", partial(self._add, Path(source.location))))

        def page(links: Links) -> str:
            if not file:
                return context_text.beginning_card(first_lines or [])
            past_the_cut = self.room.rules_past_the_cut.get(source.path, []) if self.room else []
            card = context_text.ways_card(links, ways, self._is_ticked, budget, names_files=False) if ways else ""
            return context_text.file_page(links, file, card, past_the_cut)

        return Detail(given.name, context_text.verdict(given), choices, page)

    def _room_choices(self, ways: list[Suggestion]) -> list[Choice]:
        if not ways:
            return []
        chosen = list(filter(self._is_ticked, ways))
        title = f"Preview {count(len(chosen), 'change')}" if chosen else "Preview"
        repairs = [repair for way in chosen for repair in way.repairs]
        preview = Choice(
            title, partial(self.repairer.offer, *repairs, verb="Make room"), is_enabled=bool(chosen), is_primary=True
        )
        is_all = len(chosen) == len(ways)
        return [preview, Choice("Tick none" if is_all else "Tick all", partial(self._tick, ways, not is_all))]

    def _is_ticked(self, way: Suggestion) -> bool:
        return self._ticks.get((way.path, way.text), way.is_ticked)

    def _tick(self, ways: list[Suggestion], is_ticked: bool) -> None:
        self._ticks |= {(way.path, way.text): is_ticked for way in ways}
        self.show_detail()

    def _add(self, location: Path) -> None:
        added = (*self.state.vault_preferences.added_files, location.resolve().as_uri())
        self._keep_added(self.state.root, added)
        self.state.tell(
            f"{tidy_path(location)} is now searched, snapshotted and served with this project.",
            "Undo",
            partial(self._keep_added, self.state.root, added[:-1]),
        )

    def _keep_added(self, root: Path | None, added: tuple[str, ...]) -> None:
        self.state.prefer_for_vault(root, added_files=added)
        self.connection.send(Refresh())

    def _want(self, path: str) -> None:
        self._wanted = path
        self.invalidate()

    def _switch(self, at: int) -> None:
        assert self.budget
        self._agent, self.room, self.growth = list(self.budget.agents)[at], None, None
        self.refresh()

    def _fail(self, reason: str) -> None:
        """The agent that the user switched to may have left the project."""
        was_switched, self._agent = self._agent, ""
        self.refresh() if was_switched else self.total.setText(reason)

    def _show(self, budget: Budget) -> None:
        if self.budget and budget.sources != self.budget.sources:
            self.room = None  # Its repairs are of the files as they were.
        self.budget = budget
        self._show_agents(budget.agents)
        start = [given for given in budget.sources if given.source.loads is Loads.START]
        skills = sum(given.tokens for given in start if given.source.listing)
        self.shares.show_shares([*(given.tokens for given in start if not given.source.listing), skills])
        self.headline.setText(
            f"About {tokens_text(budget.tokens)} tokens at every start" if budget.tokens else "Nothing at the start"
        )
        self._show_total()
        self._show_list()
        if (wanted := self.list.first(lambda row: row.key == self._wanted)) >= 0:
            self.list.select(wanted)
        self._wanted = ""
        if budget.tokens:
            self.connection.ask_quietly(
                "growth", Call(features.context.growth.growth, self._agent), then=self._take_growth
            )
            self.connection.ask_quietly("room", Call(features.repair.room.room, self._agent), then=self._take_room)
        self._renew_detail()

    def _show_list(self) -> None:
        assert self.budget
        rows = rows_of(self.budget, self.projects.same_rules())
        self.head.setVisible(bool(rows))
        self.show_rows(rows, _NOTHING)

    def _follow_projects(self) -> None:
        if self.budget and self.is_in_sight:
            self._show_list()

    def _show_total(self) -> None:
        assert self.budget
        budget, gained = self.budget, self.growth.in_a_month if self.growth else 0
        where = f" in {tidy_path(budget.project)}" if budget.project else ""
        change = f" {'Up' if gained > 0 else 'Down'} {tokens_text(abs(gained))} in 30 days." if gained else ""
        limit = f" {str(budget.total).capitalize()} in all." if budget.total else ""
        self.total.setText(f"What {budget.agents[budget.agent]} is given{where}.{change}{limit}")

    def _show_agents(self, names: dict[str, str]) -> None:
        titles = list(names.values()) if len(names) > 1 else []
        if self.agents and [made.text() for made in self.agents.buttons] != titles:
            self.agents.hide()
            self.agents.deleteLater()
            self.agents = None
        if titles and not self.agents:
            self.agents = Switch("Agent", *titles)
            self.agents.switched.connect(self._switch)
            self._agents_row.insertWidget(0, self.agents)

    def _take_growth(self, growth: Growth) -> None:
        self.growth = growth
        self._show_total()
        self._renew_detail()

    def _take_room(self, room: Room) -> None:
        self.room = room
        self._renew_detail()

    def _renew_detail(self) -> None:
        if self.is_in_sight and self.list.values:
            self.show_detail()
