import pytest

from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.settings import load_settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_read_the_same_however_they_were_saved(tmp_path, encoding):
    (tmp_path / "config.toml").write_bytes('\r\nredact_secrets = false\r\nexclude_projects = ["/zoë"]'.encode(encoding))
    for _ in ("parsed", "cached"):
        settings = load_settings(str(tmp_path))
        assert (settings.redact_secrets, settings.exclude_projects, settings.warnings) == (False, ("/zoë",), [])


def test_a_misspelt_or_mistyped_setting_is_pointed_out_and_ignored(tmp_path):
    (tmp_path / "config.toml").write_text("redact_secret = false\nkeep_sessions = 'many'")
    settings = load_settings(str(tmp_path))
    assert settings.redact_secrets
    assert "did you mean redact_secrets?" in settings.warnings[0]
    assert "whole number" in settings.warnings[1]


def test_the_environment_overrides_the_file(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("redact_secrets = true")
    monkeypatch.setenv("HINDBRAIN_REDACT_SECRETS", "off")
    assert not load_settings(str(tmp_path)).redact_secrets


def test_a_broken_file_stops_commands_and_recording(tmp_path):
    (tmp_path / "config.toml").write_text("keep_sessions = 3")
    load_settings(str(tmp_path))
    (tmp_path / "config.toml").write_text('exclude_projects = ["/client"')
    with pytest.raises(InvalidInputError, match=r"config\.toml"):
        load_settings(str(tmp_path))
    settings = load_settings(str(tmp_path), forgiving=True)
    assert settings.keep_sessions == 3
    assert "config.toml cannot be read" in settings.stopped
