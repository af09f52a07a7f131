"""Turn a theme into Qt's palette, its style sheet for widgets, and its style sheet for rich text."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from pmm_desktop.ui.theme import ASSETS, DARK, LIGHT, SIZES, Theme

#: The room below a card in rich text. No other table has it, so it also tells a card from them.
CARD_GAP = 14


def apply_palette(preferred: str) -> None:
    """Set only the application's palette, so that `current_theme` is right before the style sheet is applied."""
    QApplication.setPalette(_palette(_theme_for(preferred)))


def apply_theme(preferred: str) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if app.styleSheet() != (sheet := _style_sheet(_theme_for(preferred))):
        apply_palette(preferred)
        app.setStyleSheet(sheet)


@cache
def text_style(t: Theme) -> str:
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return f"""
        a {{ color: {t.accent}; text-decoration: none; }}
        b {{ font-weight: 600; }}
        .text {{ color: {t.text}; }}
        .quiet, .trimmed {{ color: {t.quiet}; }}
        small, .small {{ font-size: {SIZES.small}px; }}
        .small {{ color: {t.quiet}; }}
        .added {{ color: {t.added}; }}
        .removed {{ color: {t.removed}; }}
        .edited, .warning {{ color: {t.warning}; }}
        .moved {{ color: {t.accent}; }}
        .match {{ background-color: {t.tint(DARK.warning, 0.36)}; }}
        .came {{ background-color: {t.tint(t.added, 0.28)}; text-decoration: underline; }}
        .went {{ background-color: {t.tint(t.removed, 0.24)}; text-decoration: line-through; }}
        .new {{ background-color: {t.tint(t.added, 0.32)}; }}
        .old {{ background-color: {t.tint(t.removed, 0.3)}; }}
        code, pre {{ background-color: {t.tint(t.quiet, 0.12)}; font-family: "{fixed}"; font-size: {SIZES.small}px; }}
        .margin {{ white-space: nowrap; }}
        td.field {{ padding-right: 14px; white-space: nowrap; }}
        pre {{ white-space: pre-wrap; }}
        p, ul, ol, pre, blockquote {{ margin-top: 0; margin-bottom: 0; }}
        p, li, td {{ line-height: 115%; }}
        p.section {{ margin-top: 18px; margin-bottom: 4px; font-weight: 600; }}
        p.quote {{ margin-bottom: 7px; }}
        p.source {{ margin-top: 2px; margin-bottom: 12px; }}
        p.day {{ margin-top: 3px; font-weight: 600; }}
        table.card {{ margin-bottom: {CARD_GAP}px; }}
        td.head {{ padding: 8px 12px; background-color: {t.panel}; }}
        td.head-sign {{ padding: 8px 0 8px 10px; background-color: {t.panel}; }}
        td.line {{ padding: 4px 12px; }}
        td.sign {{ padding: 4px 8px 4px 12px; }}
        td.beside {{ padding: 4px 12px 4px 0; }}
        h1, h2, h3, h4, h5, h6 {{ font-size: medium; font-weight: 600; margin: 6px 0 0; }}
        h1, h2 {{ font-size: large; }}
        .title {{ font-size: {SIZES.title}px; font-weight: 600; }}
    """


def _theme_for(preferred: str) -> Theme:
    system_is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
    return DARK if preferred == "dark" or (preferred == "system" and system_is_dark) else LIGHT


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.raised), QColor(theme.ground)), QPalette.ColorRole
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


def _style_sheet(t: Theme) -> str:
    chosen, radius, faint = t.tint(t.accent, 0.16), f"border-radius: {SIZES.radius}px", t.tint(t.quiet, 0.6)
    outlined = f"background: {t.raised}; border: 1px solid {t.border}; {radius}"
    circle = f"border: 1px solid {t.quiet}; border-radius: 7px; width: 12px; height: 12px"
    return f"""
        QMenuBar {{ background: {t.panel}; border-bottom: 1px solid {t.border}; }}
        QMenuBar::item:selected, QMenu::item:selected {{ background: {chosen}; }}
        QMenu {{ background: {t.raised}; border: 1px solid {t.tint(t.quiet, 0.5)}; padding: 4px 0; }}
        QMenu::item:disabled {{ color: {faint}; }}
        QMenu::separator {{ background: {t.border}; height: 1px; margin: 4px 8px; }}
        QFileDialog QToolButton[autoRaise="true"] {{ background: {LIGHT.border}; }}
        QSplitter::handle {{ background: {t.border}; }}

        QPushButton, QToolButton {{ {outlined}; padding: 6px 12px; font-weight: 500; }}
        QToolButton[autoRaise="true"] {{ background: transparent; border-color: transparent; padding: 4px 6px; }}
        QPushButton:hover, QToolButton:hover {{ background: {t.tint(t.quiet, 0.1)}; }}
        QPushButton:focus, QToolButton:focus {{ border-color: {t.accent}; outline: 0; }}
        QToolButton[autoRaise="true"]:checked {{ background: {chosen}; }}
        QToolButton::menu-indicator, QPushButton::menu-indicator {{ image: none; width: 0; }}
        QPushButton.primary {{ background: {t.accent}; border-color: {t.accent}; color: {t.ground}; }}
        QPushButton.primary:hover {{ background: {t.tint(t.accent, 0.88)}; }}
        QPushButton.primary:focus {{ border-color: {t.text}; }}
        QPushButton:disabled, QPushButton.primary:disabled {{ {outlined}; color: {faint}; }}
        QPushButton.plain {{ background: transparent; border-color: transparent; text-align: left; font-weight: 400; }}
        QPushButton.plain {{ padding-left: 7px; }}
        QPushButton.plain:hover {{ background: {t.tint(t.quiet, 0.14)}; }}
        QPushButton.plain:focus {{ border-color: {t.accent}; }}
        QPushButton.box {{ color: {t.quiet}; text-align: left; font-weight: 400; padding: 7px 9px; }}
        QPushButton.tab {{
            background: transparent; color: {t.quiet}; border: 0; border-radius: 0; padding: 13px 9px 11px;
            border-bottom: 2px solid transparent;
        }}
        QPushButton.tab:hover {{ color: {t.text}; }}
        QPushButton.tab:checked {{ color: {t.text}; border-bottom-color: {t.accent}; }}
        QPushButton.tab:focus {{ background: {chosen}; }}

        QComboBox {{ {outlined}; padding: 4px 8px; }}
        QComboBox::drop-down {{ border: 0; width: 20px; }}
        QComboBox::down-arrow {{ image: url("{ASSETS.as_posix()}/down.svg"); }}
        QLineEdit, QPlainTextEdit {{ background: {t.ground}; border: 1px solid {t.border}; {radius}; padding: 5px; }}
        QComboBox:focus, QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {t.accent}; }}
        QLineEdit.large {{ font-size: 16px; padding: 8px; }}
        QTableView QLineEdit, QSpinBox QLineEdit {{ border: 0; border-radius: 0; padding: 0; }}
        QCheckBox::indicator:unchecked {{ border: 1px solid {t.quiet}; border-radius: 3px; width: 12px; height: 12px; }}
        QRadioButton::indicator:unchecked {{ {circle}; }}
        QTableView::indicator:unchecked {{ border: 1px solid {t.quiet}; border-radius: 3px; }}

        QListView, QTableView, QTextBrowser, QTabWidget::pane {{ border: 0; background: transparent; }}
        QComboBox QListView, QListView.popup {{ background: {t.raised}; border: 1px solid {t.border}; }}
        QDialog QListWidget, QDialog QTableView {{ border: 1px solid {t.border}; background: {t.ground}; }}
        QHeaderView::section {{
            background: {t.ground}; color: {t.quiet}; border: 0; border-bottom: 1px solid {t.border};
            padding: 6px 8px; font-size: {SIZES.small}px; font-weight: 500;
        }}
        QHeaderView::section:first {{ padding-left: 16px; }}
        QTabBar {{ qproperty-drawBase: 0; }}
        QTabBar::tab {{ color: {t.quiet}; padding: 8px 10px 6px; border-bottom: 2px solid transparent; }}
        QTabBar::tab:selected {{ color: {t.text}; border-bottom-color: {t.accent}; }}
        QTabBar::tab:focus {{ background: {chosen}; }}
        QScrollBar {{ background: transparent; width: 10px; height: 10px; }}
        QScrollBar::handle {{ background: {t.tint(t.quiet, 0.4)}; border-radius: 3px; margin: 2px; min-height: 24px; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QProgressBar {{ background: {t.border}; border: 0; border-radius: 3px; max-height: 6px; }}
        QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}

        .quiet {{ color: {t.quiet}; }}
        .small {{ color: {t.quiet}; font-size: {SIZES.small}px; }}
        .warning {{ color: {t.warning}; }}
        .alarm {{ color: {t.removed}; }}
        .accent {{ color: {t.accent}; }}
        .title {{ font-weight: 600; }}
        .lead {{ font-size: 15px; font-weight: 600; }}
        .headline {{ font-size: {SIZES.title}px; font-weight: 600; }}
        .sidebar {{ background: {t.panel}; border-right: 1px solid {t.border}; }}
        .head {{ background: {t.ground}; border-bottom: 1px solid {t.border}; }}
        .foot {{ background: {t.ground}; border-top: 1px solid {t.border}; }}
        .note {{ background: {t.tint(t.accent, 0.12)}; }}
        .caution {{ background: {t.marked}; }}
        .error {{ background: {t.tint(t.removed, 0.16)}; }}
        .card {{ border: 1px solid {t.border}; {radius}; }}
        .dropzone {{ border: 2px dashed {t.tint(t.accent, 0.5)}; {radius}; }}
    """
