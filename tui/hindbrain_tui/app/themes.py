"""The app's own themes. Textual's built-in ones work too."""

from textual.theme import Theme

DARK = Theme(
    name="hindbrain-dark",
    primary="#7aa2f7",
    secondary="#bb9af7",
    accent="#56c8d8",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
    foreground="#d5daf0",
    background="#16181f",
    surface="#1d2029",
    panel="#262a37",
)
LIGHT = Theme(
    name="hindbrain-light",
    primary="#2757c4",
    secondary="#7b3fc4",
    accent="#0b7285",
    success="#2b7a2b",
    warning="#96600a",
    error="#c42847",
    foreground="#22252e",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e4e1d8",
    dark=False,
)
