"""Pull requests, as the merge commits of GitHub and GitLab record them."""

import re
from typing import NamedTuple

from hindbrain_store.repository.git import Git

_NUMBER = re.compile(r"\AMerge pull request #(\d+) from |^See merge request \S*!(\d+)$", re.MULTILINE)
_MOST_COMMITS = 200


class PullRequest(NamedTuple):
    number: str
    title: str
    commits: list[str]


def pull_request_of(git: Git, merge: str) -> PullRequest | None:
    """None for any other merge, and for one so large that it is a release and not a piece of work."""
    message = git.text("log", "-1", "--format=%B", merge, "--") or ""
    number = _NUMBER.search(message)
    title = message.partition("\n")[2].strip().partition("\n")[0]
    if not number or not title or title == number[0]:
        return None
    brought = git.text("rev-list", f"--max-count={_MOST_COMMITS + 1}", f"{merge}^1..{merge}", "--") or ""
    commits = brought.split()
    return PullRequest(number[1] or number[2], title, commits) if len(commits) <= _MOST_COMMITS else None
