#!/bin/sh
# Starts Hindbrain's hook or its server for the plugin: run.sh mcp | hook | start PART | advise

job=$1 part=${2:-1}
PATH=$PATH:$HOME/.local/bin
config=${HINDBRAIN_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/hindbrain}/config.toml

# The plugin's folder is a copy of the repository, so the package installs from there.
missing() {
    root=${0%/hooks/plugin/run.sh}
    printf '%s' "The Hindbrain plugin is enabled, but the hindbrain package is not on the PATH, so nothing is recorded or recalled. Run \`pipx install '$root'\` or \`uv tool install '$root'\`, then start a new session."
}

step_aside() {
    cat >/dev/null
    exit 0
}

if [ "$job" = mcp ]; then
    command -v hindbrain >/dev/null && exec hindbrain mcp
    printf '%s\n' "$(missing)" >&2
    exit 1
fi

# A plugin's hooks are fixed, so those that only a setting calls for end here, before Python starts.
if [ "$job" = advise ]; then
    [ -n "$HINDBRAIN_GUARD_COMMANDS$HINDBRAIN_FILE_NOTES" ] || grep -qsE 'guard_commands|file_notes' "$config" || step_aside
elif [ "$part" != 1 ]; then
    [ -n "$HINDBRAIN_CONTEXT_BUDGET_TOKENS" ] || grep -qs context_budget_tokens "$config" || step_aside
fi

# Where `hindbrain install` has put the same hooks in the settings, both would fire.
grep -qsE '"command": *"[^"]*hindbrain-hook' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json" \
    "${CLAUDE_PROJECT_DIR:-.}/.claude/settings.local.json" && step_aside

if command -v hindbrain-hook >/dev/null; then
    HINDBRAIN_PART=$part/8 exec hindbrain-hook
fi
[ "$job $part" = "start 1" ] && printf '{"systemMessage": "%s"}\n' "$(missing | sed 's/[\\"]/\\&/g')"
step_aside
