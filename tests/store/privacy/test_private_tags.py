"""Telling a private tag from code, and from talk about one."""

import pytest

from hindbrain_store.privacy.spans import has_private_span, remove_spans, withholds_turn


@pytest.mark.parametrize(
    "text",
    [
        "why does load() -> PKey<Private> fail?",
        "let all: Vec<Secret> = parse::<Secret>(<Secret as Default>::default());",
        "Wrap customers' names in `<private>` tags.\n- Use tabs.",
        "Open with `<private>` and close with `</private>`.",
        "Write `<private>…</private>` or ``<no-recall>``.",
        "see\n```xml\n<private>\n```\nand\n~~~\n<no-recall>\n~~~\n",
        "```\n</private>\n```",
    ],
)
def test_code_is_kept_whole(text):
    assert remove_spans(text, typed=True) == text
    assert not withholds_turn(text)
    assert not has_private_span(text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a<private>hush</private>b", "ab"),
        ("a<Private>hush</Private>b", "ab"),
        ("a <PRIVATE>hush</PRIVATE>", "a "),
        ("Key<Private> <private>hush Key<Private> hush</private> b", "Key<Private>  b"),
        ("`<private>hush</private>` b", "`` b"),
        ("```\n<private>hush</private>\n```", "```\n\n```"),
        ("<private>hush\n```\n<private>x</private>\n```\nhush</private> b", " b"),
        ("a <private>hush `</private>` hush</private> b", "a  b"),
        ("a<private> hush", "a[the rest is withheld]"),
        ("a<PRIVATE> hush", "a[the rest is withheld]"),
        ("it`s <private> hush `x`", "it`s [the rest is withheld]"),
        ("```\n<private> hush", "```\n[the rest is withheld]"),
        ("hush <privte>hush</private> b", "[the beginning is withheld] b"),
        ("hush</SECRET> b", "[the beginning is withheld] b"),
        ("<private>hush</private> hush </no-memory> b", "[the beginning is withheld] b"),
    ],
)
@pytest.mark.parametrize("typed", [True, False])
def test_in_doubt_it_is_private(text, kept, typed):
    assert remove_spans(text, typed=typed) == kept
    assert has_private_span(text)


@pytest.mark.parametrize("text", ["ssh -i <private key> host", "Put names in <private> tags. Use tabs."])
def test_a_manuals_wording_counts_only_when_typed(text):
    assert remove_spans(text) == text
    assert withholds_turn(text)
