"""Installing and uninstalling leave the client's settings as their owner wrote them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindbrain_hooks import installer
from hindbrain_hooks.handling import EVENTS
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_tui.command_table import GUARDED_COMMANDS
from tests.conftest import REPOSITORY

THEIRS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "other-tool é"}]}]}, "model": "opus"}
FILES = {
    "indented": json.dumps(THEIRS, indent=2).encode() + b"\n",
    "one line": json.dumps(THEIRS, separators=(",", ":")).encode(),
    "windows": json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": json.dumps(THEIRS, indent=4).encode("utf-16"),
    "no bytes": b"",
    "empty object": b"{\n}\n",
    "empty containers": b'{\n  "hooks": { },\n  "permissions": {"ask": [\n  ]}\n}',
    "a rule like ours": json.dumps({"permissions": {"ask": ["Bash(hindbrain approve:*)"]}}).encode(),
}


@pytest.fixture
def path(client):
    client.config.mkdir()
    return client.config / "settings.json"


def round_trip(home, path, before):
    path.write_bytes(before)
    installer.install(home, None, GUARDED_COMMANDS)
    once = path.read_bytes()
    installer.install(home, None, GUARDED_COMMANDS)
    assert path.read_bytes() == once
    hooks = json.loads(once)["hooks"]
    counts = {event: json.dumps(hooks[event]).count("hindbrain-hook") for event in EVENTS}
    assert counts == dict.fromkeys(EVENTS, 1)
    installer.uninstall(home, None, GUARDED_COMMANDS)
    assert path.read_bytes() == before


@pytest.mark.parametrize("before", FILES.values(), ids=FILES)
def test_the_file_ends_as_it_began(client, path, before):
    round_trip(str(client.home), path, before)


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "env": st.dictionaries(st.text(), st.text(), max_size=2),
            "hooks": st.dictionaries(st.sampled_from(EVENTS), st.sampled_from([[], THEIRS["hooks"]["Stop"]])),
            "permissions": st.dictionaries(st.sampled_from(["ask", "allow"]), st.lists(st.text(), max_size=2)),
        },
    ),
    st.sampled_from([None, 0, 2, "\t"]),
)
def test_any_settings_end_as_they_began(client, path, values, indent):
    round_trip(str(client.home), path, json.dumps(values, indent=indent).encode())


def test_no_hook_runs_on_a_successful_call_but_a_plans(client, path):
    installer.install(str(client.home), None)
    for file in (path, REPOSITORY / "hooks" / "plugin" / "hooks.json"):
        assert [group["matcher"] for group in json.loads(file.read_bytes())["hooks"]["PostToolUse"]] == ["ExitPlanMode"]


def test_a_project_install_leaves_nothing_behind(client, tmp_path):
    (project := tmp_path / "my app").mkdir()
    assert installer.install(str(client.home), str(project), dry_run=True).changed
    assert not list(project.iterdir())
    installer.install(str(client.home), str(project))
    assert installer.is_installed(str(project)) and not installer.is_installed(None)
    installer.uninstall(str(client.home), str(project))
    assert not list(project.iterdir())


@pytest.mark.parametrize("broken", [b"{", b"[]", b'{"hooks": []}', b'{"a": 1,}', b"\xff\xff"])
def test_settings_that_do_not_parse_are_left_alone(client, path, broken):
    path.write_bytes(broken)
    with pytest.raises(InvalidInputError, match="left alone"):
        installer.install(str(client.home), None)
    assert path.read_bytes() == broken


def test_a_link_and_its_targets_mode_survive(client, path, tmp_path):
    (target := tmp_path / "dotfiles.json").write_text("{}")
    target.chmod(0o640)
    path.symlink_to(target)
    installer.install(str(client.home), None)
    assert path.is_symlink() and "hindbrain-hook" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_persons_own_hook_that_calls_ours_is_theirs(client, path):
    path.write_text(
        before := json.dumps(THEIRS).replace("other-tool", "echo a && hindbrain-hook").replace(" \\u00e9", "")
    )
    installer.install(str(client.home), None)
    installer.uninstall(str(client.home), None)
    assert path.read_text() == before


def test_hooks_that_the_client_will_not_run_are_reported(client, path):
    path.write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in client.run("install").stderr
    assert "disableAllHooks" in client.run("doctor", status=1).stdout
