import pytest

from tests.tui.screenshots import VIEWS, demo_app, go_to
from tests.tui.support import User, demo_store

LOOKS = {"small-dark": ((80, 24), "hindbrain-dark"), "wide-light": ((200, 50), "hindbrain-light")}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("view", VIEWS)
def test_view(snap_compare, tmp_path, view, look):
    size, theme = LOOKS[look]
    with demo_store(tmp_path) as store:
        assert snap_compare(
            demo_app(store, theme), terminal_size=size, run_before=lambda pilot: go_to(User(pilot), view)
        )
