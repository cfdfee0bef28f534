"""What Codex and Gemini CLI add to a prompt. A hook and a transcript must both leave it out, to be stored as one."""

from hindbrain_store.privacy.spans import remove_element

FROM_A_HOOK = "hook_context"
_NAMED_FILES = "--- Content from referenced files ---"
_IDE_PREAMBLE = "# Context from my IDE setup:"
_IDE_REQUEST = "## My request for Codex:"


def as_typed(prompt: str) -> str:
    prompt = remove_element(prompt, FROM_A_HOOK).partition(_NAMED_FILES)[0]
    if prompt.startswith(_IDE_PREAMBLE):
        return prompt.partition(_IDE_REQUEST)[2] or prompt
    return prompt
