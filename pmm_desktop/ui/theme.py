"""The window's light and dark themes, in the same colours as the graph's web page."""

from pathlib import Path

from msgspec import Struct
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

ASSETS = Path(__file__).parent / "assets"


class Theme(Struct, frozen=True):
    name: str
    ground: str
    panel: str
    raised: str
    border: str
    text: str
    quiet: str
    accent: str
    added: str
    removed: str
    warning: str

    def tint(self, color: str, share: float = 0.18) -> str:
        """Return a colour blended into the theme's background. `share` is how much of the colour remains."""
        a, b = QColor(color), QColor(self.ground)
        channels = ((a.red(), b.red()), (a.green(), b.green()), (a.blue(), b.blue()))
        return QColor(*(round(top * share + under * (1 - share)) for top, under in channels)).name()

    def ink(self, color: str) -> str:
        """Return a graph colour as this theme shows it: unchanged in the dark theme, and darker in the light theme."""
        return color if self.name == "dark" else QColor(color).darker(118).name()

    @property
    def text_style(self) -> str:
        """The style sheet for rich text in the panels."""
        return f"""
            a {{ color: {self.accent}; text-decoration: none; }}
            .text {{ color: {self.text}; }}
            .quiet {{ color: {self.quiet}; }}
            .small {{ color: {self.quiet}; font-size: small; }}
            .added {{ color: {self.added}; }}
            .removed {{ color: {self.removed}; }}
            .edited, .warning {{ color: {self.warning}; }}
            .moved {{ color: {self.accent}; }}
            .trimmed {{ color: {self.quiet}; }}
            .match {{ background-color: {self.tint(self.warning, 0.32)}; }}
            .came {{ background-color: {self.tint(self.added, 0.28)}; text-decoration: underline; }}
            .went {{ background-color: {self.tint(self.removed, 0.24)}; text-decoration: line-through; }}
            .new {{ background-color: {self.tint(self.added, 0.28)}; }}
            .old {{ background-color: {self.tint(self.removed, 0.24)}; }}
            code, pre {{ background-color: {self.tint(self.quiet, 0.14)}; }}
            .margin {{ white-space: nowrap; }}
            pre {{ white-space: pre-wrap; }}
            p, ul, ol, pre, blockquote {{ margin-top: 0; margin-bottom: 0; }}
            p.section {{ margin-top: 13px; margin-bottom: 2px; font-weight: 600; }}
            p.quote {{ margin-bottom: 7px; }}
            p.source {{ margin-top: 2px; margin-bottom: 10px; }}
            p.day {{ margin-top: 3px; font-weight: 600; }}
            h1 {{ font-size: x-large; margin: 0; }}
            h2 {{ font-size: large; margin: 6px 0 0; }}
            h3, h4, h5, h6 {{ font-size: medium; margin: 4px 0 0; }}
        """


LIGHT = Theme(
    name="light",
    ground="#fbfbfd",
    panel="#f2f3f7",
    raised="#ffffff",
    border="#dcdfe6",
    text="#1d2230",
    quiet="#5f6879",
    accent="#5b5bd6",
    added="#15803d",
    removed="#d92d4b",
    warning="#a86200",
)
DARK = Theme(
    name="dark",
    ground="#101319",
    panel="#161a22",
    raised="#1f2430",
    border="#2d3341",
    text="#e4e7ee",
    quiet="#98a1b3",
    accent="#9b9ef8",
    added="#4ade80",
    removed="#fb7185",
    warning="#fbbf24",
)


def current_theme() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_palette(preferred: str) -> None:
    """Set only the application's palette, so that `current_theme` is right before the style sheet is applied."""
    QApplication.setPalette(_palette(_theme_for(preferred)))


def apply_theme(preferred: str) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if app.styleSheet() != (sheet := _style_sheet(_theme_for(preferred))):
        apply_palette(preferred)
        app.setStyleSheet(sheet)


def _theme_for(preferred: str) -> Theme:
    system_is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
    return DARK if preferred == "dark" or (preferred == "system" and system_is_dark) else LIGHT


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.raised), QColor(theme.panel)), QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)
    colors = {
        role.Base: theme.ground,
        role.AlternateBase: theme.panel,
        role.ToolTipBase: theme.raised,
        role.PlaceholderText: theme.quiet,
        role.Highlight: theme.tint(theme.accent, 0.26),
        role.Link: theme.accent,
        role.Accent: theme.accent,
        **dict.fromkeys(texts, theme.text),
    }
    for which, color in colors.items():
        palette.setColor(which, QColor(color))
    for which in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, which, QColor(theme.tint(theme.quiet, 0.6)))
    return palette


def _icon(name: str) -> str:
    return f'url("{ASSETS.as_posix()}/{name}.svg")'


def _style_sheet(t: Theme) -> str:
    chosen = t.tint(t.accent, 0.2)
    return f"""
        QMainWindow::separator {{ background: {t.border}; width: 1px; height: 1px; }}
        QMenuBar, QToolBar, QStatusBar {{ background: {t.panel}; border: 0; }}
        QToolBar {{ border-bottom: 1px solid {t.border}; padding: 4px 6px; spacing: 6px; }}
        QMenu {{ background: {t.raised}; border: 1px solid {t.tint(t.quiet, 0.5)}; padding: 3px 0; }}
        QMenu::item:selected {{ background: {chosen}; }}
        QMenu::item:disabled {{ color: {t.tint(t.quiet, 0.6)}; }}
        QMenu::separator {{ background: {t.tint(t.quiet, 0.35)}; height: 1px; margin: 3px 6px; }}
        QDialog QPlainTextEdit {{ border: 1px solid {t.border}; }}
        QDialog QPlainTextEdit:focus {{ border-color: {t.accent}; }}
        QFileDialog QToolButton[autoRaise="true"] {{ background: {LIGHT.border}; }}
        QStatusBar {{ border-top: 1px solid {t.border}; }}
        QSplitter::handle {{ background: {t.border}; }}
        QStatusBar::item {{ border: 0; }}
        QDockWidget {{ titlebar-close-icon: {_icon("close")}; titlebar-normal-icon: {_icon("float")}; }}
        QDockWidget::close-button, QDockWidget::float-button {{
            border: 0; background: transparent; icon-size: 16px; padding: -3px;
        }}
        QDockWidget::title {{ background: {t.panel}; padding: 6px 10px; }}
        QPushButton, QToolButton {{
            background: {t.raised}; border: 1px solid {t.border}; border-radius: 6px; padding: 4px 10px;
        }}
        QToolButton[autoRaise="true"] {{ background: transparent; border-color: transparent; padding: 2px 6px; }}
        QPushButton:hover, QToolButton:hover, QPushButton:focus, QToolButton:focus {{ border-color: {t.accent}; }}
        QToolButton:checked, QToolButton[autoRaise="true"]:checked, QPushButton:default {{ background: {chosen}; }}
        QToolButton::menu-indicator {{ image: none; }}
        QComboBox {{ background: {t.raised}; border: 1px solid {t.border}; border-radius: 6px; padding: 4px 8px; }}
        QComboBox:focus, QComboBox:hover {{ border-color: {t.accent}; }}
        QComboBox::drop-down {{ border: 0; width: 20px; }}
        QComboBox::down-arrow {{ image: {_icon("down")}; }}
        QLineEdit {{ background: {t.ground}; border: 1px solid {t.border}; border-radius: 6px; padding: 4px 6px; }}
        QLineEdit:focus {{ border-color: {t.accent}; }}
        QTableView QLineEdit, QSpinBox QLineEdit {{ border: 0; border-radius: 0; padding: 0; }}
        QListView, QTreeView, QTextBrowser, QTabWidget::pane {{ border: 0; background: {t.ground}; }}
        QDialog QListView, QDialog QTextBrowser {{ border: 1px solid {t.border}; }}
        QHeaderView::section {{ background: {t.panel}; color: {t.quiet}; border: 0; padding: 3px 6px; }}
        QTabBar {{ qproperty-drawBase: 0; }}
        QTabBar::tab {{ color: {t.quiet}; padding: 6px 10px; border-bottom: 2px solid transparent; }}
        QTabBar::tab:selected {{ color: {t.text}; border-bottom-color: {t.accent}; }}
        QTabBar::tab:focus {{ background: {chosen}; }}
        QScrollBar {{ background: {t.ground}; width: 10px; height: 10px; }}
        QScrollBar::handle {{ background: {t.tint(t.quiet, 0.4)}; border-radius: 3px; margin: 2px; min-height: 24px; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QProgressBar {{ background: {t.border}; border: 0; border-radius: 3px; max-height: 6px; }}
        QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}
        QCheckBox::indicator:unchecked {{ border: 1px solid {t.quiet}; border-radius: 3px; width: 12px; height: 12px; }}
        .quiet {{ color: {t.quiet}; }}
        .warning {{ color: {t.warning}; }}
        .title {{ font-weight: 600; }}
        .lead {{ font-size: 15px; font-weight: 600; }}
        .headline {{ font-size: 22px; font-weight: 600; }}
        .foot {{ border-top: 1px solid {t.border}; }}
        .note {{ background: {t.tint(t.accent, 0.14)}; }}
        .caution {{ background: {t.tint(t.warning, 0.14)}; }}
        .error {{ background: {t.tint(t.removed, 0.18)}; }}
        .faint {{ color: {t.quiet}; font-size: 11px; }}
        .accent {{ color: {t.accent}; }}
        .alarm {{ color: {t.removed}; }}
        .offer {{ background: {t.tint(t.accent, 0.14)}; border-radius: 10px; }}
        .card {{ background: {t.ground}; border: 1px solid {t.border}; border-radius: 10px; }}
        .card:hover, .card:focus {{ border-color: {t.accent}; }}
        .card:focus {{ background: {t.tint(t.accent, 0.06)}; }}
        .card QToolButton[autoRaise="true"] {{ padding: 1px 0; }}
        .card QPushButton {{ background: transparent; border: 0; padding: 0; text-align: left; }}
        .card QPushButton:hover, .card QPushButton:focus {{ text-decoration: underline; }}
        QProgressBar.warning::chunk {{ background: {t.warning}; }}
        QProgressBar.alarm::chunk {{ background: {t.removed}; }}
        .dropzone {{ background: {t.ground}; border: 2px dashed {t.tint(t.accent, 0.5)}; border-radius: 16px; }}
    """
