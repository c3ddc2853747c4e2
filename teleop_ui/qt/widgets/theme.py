"""Colours and type. A widget follows its palette, so it is light or dark as its window is."""

from dataclasses import dataclass
from functools import cache

from PyQt5.QtGui import QColor, QFont, QPalette
from PyQt5.QtWidgets import QWidget

from teleop_ui.words import Tone


@dataclass(frozen=True)
class Theme:
    window: QColor
    card: QColor
    edge: QColor
    text: QColor
    muted: QColor
    tones: dict[Tone, QColor]
    series: tuple[QColor, ...]

    def tint(self, tone: Tone, share: float = 0.2) -> QColor:
        """A card's colour with a wash of the tone, in its brighter form."""
        if tone == "plain":
            return self.card
        pairs = zip(self.card.getRgb()[:3], DARK.tones[tone].getRgb()[:3], strict=True)
        return QColor(*(round(card + share * (wash - card)) for card, wash in pairs))

    def colour(self, name: str) -> QColor | None:
        """Of a mark. An empty name is no colour."""
        named = {"text": self.text, "ground": self.window, "card": self.card, "edge": self.edge}
        named |= {str(tone): colour for tone, colour in self.tones.items()}
        named |= {f"s{number}": colour for number, colour in enumerate(self.series)}
        return QColor(name) if name.startswith("#") else named.get(name)

    def palette(self) -> QPalette:
        palette = QPalette(self.card, self.window)
        for role in (QPalette.WindowText, QPalette.Text, QPalette.ButtonText):
            palette.setColor(role, self.text)
            palette.setColor(QPalette.Disabled, role, self.muted)
        palette.setColor(QPalette.Base, self.card)
        palette.setColor(QPalette.Highlight, self.tones["info"])
        palette.setColor(QPalette.HighlightedText, self.card)
        return palette


def _theme(greys: str, tones: str, series: str) -> Theme:
    window, card, edge, text, muted = map(QColor, greys.split())
    info, good, warn, bad = map(QColor, tones.split())
    by_name: dict[Tone, QColor] = {
        "plain": muted,
        "info": info,
        "good": good,
        "warn": warn,
        "bad": bad,
    }
    return Theme(window, card, edge, text, muted, by_name, tuple(map(QColor, series.split())))


LIGHT = _theme(
    "#eceef2 #ffffff #d0d5dd #171b22 #566070",
    "#175cb8 #126b39 #8f4e00 #ba1f1f",
    "#0b66b3 #c25100 #08795a #a3407f #6b5bd2 #59636f",
)
DARK = _theme(
    "#12151a #1d222a #363e4a #e9edf2 #a0aab8",
    "#74b4ff #5fd38d #ffbf47 #ff8578",
    "#62b6f7 #ffa14f #4fd1a5 #f08fc8 #b3a6ff #c3cad4",
)
THEMES = {"light": LIGHT, "dark": DARK}


def theme_of(widget: QWidget) -> Theme:
    return DARK if widget.palette().color(QPalette.Window).lightness() < 128 else LIGHT


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(pixels)
    made.setBold(bold)
    return made


def faded(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)
