from hindbrain_store.database.store import Store
from tests.support import SHOP
from tests.tui.support import drive, make_app


def test_the_app_says_that_recording_is_stopped_and_still_shows_what_is_stored(client, memory):
    memory.remember("Deploys need two approvals", project=SHOP)
    (client.home / "config.toml").write_text('exclude_projects = ["$NOT_SET/acme"]')

    async def story(user):
        await user.sees("not recording")
        await user.press("1", "3", "4", "5", "j", "6", "7", "2")
        await user.sees("Deploys need two approvals")

    with Store(str(client.home)) as store:
        drive(make_app(store), story)
