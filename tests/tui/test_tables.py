"""Rows as a terminal shows them."""

from hindbrain_tui.cli.shared import _print_table


def test_a_long_reason_leaves_room_for_the_text(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    _print_table([["f0123456789ab", "in", "It is a reason that goes on " * 4, "Use pnpm, never npm"]], wrap=False)
    line = capsys.readouterr().out.rstrip()
    assert line.startswith("f0123456789ab  in  It is a reason")
    assert line.endswith("…  Use pnpm, never npm")
