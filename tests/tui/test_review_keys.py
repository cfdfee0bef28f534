from tests.support import SHOP
from tests.tui.support import drive, make_app


def test_r_rejects_one_proposal_and_a_approves_the_next(store, memory):
    for text in ("Container images are pinned by digest", "Refunds need two approvals"):
        memory.remember(text, project=SHOP)
        memory.remember(f"{text}, always", project=SHOP)
    memory.audit()

    async def story(user):
        await user.press("4", "r", "a")
        assert "Nothing to review" in user.screen
        assert len(memory.facts()) == 3
        await user.press("u")
        assert (len(memory.facts()), len(memory.proposals())) == (4, 1)

    drive(make_app(store), story)
