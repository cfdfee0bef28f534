"""What a repository's manifests, lockfiles and CI files say that it is built with."""

import json
import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hindbrain_store.agents.known import Unread, read_text
from hindbrain_store.base.errors import InvalidInputError
from hindbrain_store.base.text import mapping, one_line, string, strings_in
from hindbrain_store.english.lexicon import Technology, lexicon
from hindbrain_store.repository.git import Git
from hindbrain_store.repository.versions import FileHistory, Files, Version

# Files whose presence says it all.
_MARKERS = {
    "package-lock.json": "npm", "pnpm-lock.yaml": "pnpm", "yarn.lock": "Yarn", "bun.lock": "Bun", "bun.lockb": "Bun",
    "uv.lock": "uv", "poetry.lock": "Poetry", "Pipfile.lock": "Pipenv", "pdm.lock": "PDM", "pixi.lock": "Pixi",
    "Cargo.lock": "Cargo", "Gemfile.lock": "Bundler", "composer.lock": "Composer", "Podfile.lock": "CocoaPods",
    "tsconfig.json": "TypeScript", "deno.json": "Deno", "pytest.ini": "pytest", "setup.py": "Python",
    "pom.xml": "Maven", "build.gradle": "Gradle", "build.gradle.kts": "Gradle", "build.sbt": "sbt",
    "CMakeLists.txt": "CMake", "meson.build": "Meson", "MODULE.bazel": "Bazel", "Package.swift": "Swift",
    ".github/workflows": "GitHub Actions", ".gitlab-ci.yml": "GitLab CI", ".circleci/config.yml": "CircleCI",
    "Jenkinsfile": "Jenkins", ".buildkite": "Buildkite", ".travis.yml": "Travis CI",
    "azure-pipelines.yml": "Azure Pipelines", "bitbucket-pipelines.yml": "Bitbucket Pipelines",
}  # fmt: skip
_GRADLE = r"""["']([\w.-]+:[\w.-]+)"""
_IMAGES = r"""^\s*image:\s*["']?(?:[\w.-]+/)*([\w-]+)"""
# The language that a manifest implies, and how it names a dependency. JSON and TOML are parsed instead.
_MANIFESTS = {
    "package.json": ("JavaScript", ""),
    "composer.json": ("PHP", ""),
    "pyproject.toml": ("Python", ""),
    "Pipfile": ("Python", ""),
    "Cargo.toml": ("Rust", ""),
    "requirements.txt": ("Python", r"^([A-Za-z][\w.-]*)"),
    "requirements-dev.txt": ("Python", r"^([A-Za-z][\w.-]*)"),
    "go.mod": ("Go", r"^(?:require)?\s+(\S+) v\S+\s*$"),
    "Gemfile": ("Ruby", r"""^\s*gem\s+["']([\w-]+)"""),
    "mix.exs": ("Elixir", r"^\s*\{:(\w+),"),
    "pubspec.yaml": ("Dart", r"^  (\w+):"),
    "pom.xml": ("Java", r"<artifactId>([\w.-]+)<"),
    "build.gradle": ("", _GRADLE),
    "build.gradle.kts": ("", _GRADLE),
    "*.csproj": ("C#", r'<PackageReference\s+Include="([\w.]+)"'),
    **dict.fromkeys(("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"), ("", _IMAGES)),
}
# Packages that are not named as their technology is.
_PACKAGES = {
    "PostgreSQL": r"psycopg.*|asyncpg|pgx|pq|tokio-postgres|postgrex|npgsql.*|postgis",
    "MySQL": r"mysql2|pymysql|mysqlclient|mysql-connector.*",
    "SQLite": r"better-sqlite3|aiosqlite|apsw|rusqlite|go-sqlite3|sqlite-jdbc",
    "MongoDB": r"pymongo|motor|mongo-driver",
    "Redis": r"ioredis|go-redis",
    "Next.js": r"next",
    "Angular": r"@angular/core",
    "NestJS": r"@nestjs/core",
    "SvelteKit": r"@sveltejs/kit",
    "React Native": r"react-native",
    "Playwright": r"@playwright/test",
    "Biome": r"@biomejs/biome",
    "Drizzle": r"drizzle-orm",
    "Laravel": r"laravel/framework",
    "Symfony": r"symfony/framework-bundle",
    "Spring Boot": r"spring-boot-starter.*",
    "JUnit": r"junit-jupiter.*",
    "RSpec": r"rspec-rails",
}
_WANTED_PREDICATES = frozenset(
    "language,framework,package manager,test runner,database,cache,linter,bundler,orm,type checker".split(",")
)

MAX_MANIFEST_MEGABYTES = 1
_MAX_MEMBERS = 500
_MAX_VERSIONS = 300
_ANY_DEPTH = 3
"""How many folders `**` stands for, at most."""
_NOT_SOURCE = ("node_modules", "target", "dist", "build", "vendor")


class Detected(NamedTuple):
    technology: Technology
    file: Path
    line: int | None
    quote: str


def watched_files(root: Path, unread: Unread) -> list[Path]:
    """The repository's own, then those of its workspace's members, whose lockfiles and CI files do not count."""
    files = _present(root, [*_MARKERS, *_MANIFESTS])
    for member in workspace_members(root, unread):
        files += _present(member, ["tsconfig.json", *_MANIFESTS])
    return files


def _present(folder: Path, names: list[str]) -> list[Path]:
    named = [folder / name for name in dict.fromkeys(names) if os.path.exists(os.path.join(folder, name))]
    return named + sorted(folder.glob("*.csproj"))


def read_repository(root: Path, files: list[Path], unread: Unread) -> list[Detected]:
    def dependencies(path: Path, naming: str) -> list[Detected]:
        if os.path.isfile(path):
            with unread.guard(path):
                return list(_dependencies(path, naming, read_text(path, MAX_MANIFEST_MEGABYTES)))
        return []

    return _detect(root, files, dependencies)


class ManifestHistory(FileHistory):
    """The versions of all that could stand at the root, and of the members' manifests that are among `files`."""

    def __init__(self, git: Git, files: list[Path]) -> None:
        self._root = git.root
        self._names = list(dict.fromkeys([*_MARKERS, *_MANIFESTS, *(self._name(path) for path in files)]))
        self._found: dict[tuple[Path, str], list[Detected]] = {}
        super().__init__(git, self._names, _MAX_VERSIONS)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def load_from(self, versions: list[Version]) -> None:
        """Lockfiles are large, and say all by being there."""
        self.load(
            blob for each in versions for name, blob in each.files.items() if _manifest(Path(name))[1] is not None
        )

    def findings(self, files: Files) -> list[Detected] | None:
        """None if a manifest of that version cannot be read."""
        unread = Unread()

        def dependencies(path: Path, naming: str) -> list[Detected]:
            blob = files.get(self._name(path), "")
            if (path, blob) not in self._found:
                with unread.guard(path):
                    text = self.text(blob)
                    if text is None:
                        raise InvalidInputError("is not in the clone, or too large")
                    self._found[path, blob] = list(_dependencies(path, naming, text))
            return self._found.get((path, blob), [])

        folders = {"/".join(name.split("/")[:depth]) for name in files for depth in (1, 2)}
        present = [self._root / name for name in self._names if name in files or name in folders]
        found = _detect(self._root, present, dependencies)
        return None if unread.problems else found


def _manifest(path: Path) -> tuple[str, str | None]:
    return _MANIFESTS.get(path.name) or _MANIFESTS.get(f"*{path.suffix}") or ("", None)


def _detect(root: Path, files: list[Path], dependencies: Callable[[Path, str], list[Detected]]) -> list[Detected]:
    found: dict[str, Detected] = {}
    for path in files:
        name = path.relative_to(root).as_posix()
        language, naming = _manifest(path)
        marked = _MARKERS.get(name) or _MARKERS.get(path.name)
        for implied in (marked, language):
            if implied and implied not in found:
                found[implied] = Detected(lexicon().named(implied), path, None, f"{name} is in the repository")
        if naming is not None:
            for finding in dependencies(path, naming):
                found.setdefault(finding.technology.name, finding)
    if "TypeScript" in found:
        found.pop("JavaScript", None)
    return list(found.values())


def _dependencies(path: Path, naming: str, text: str) -> Iterator[Detected]:
    import tomllib

    if naming:
        packages = re.findall(naming, text, re.MULTILINE)
    elif path.suffix == ".json":
        packages = list(_declared(json.loads(text)))
    else:
        packages = list(_declared(tomllib.loads(text)))
    for package in packages:
        technology = _technology(package.lower())
        if technology.predicate in _WANTED_PREDICATES and technology.name not in ("Python", "PHP"):
            at = re.search(rf"(?<![\w/-]){re.escape(package)}(?![\w/-])", text) or re.search(re.escape(package), text)
            line = text.count("\n", 0, at.start()) if at else 0
            whole = text.split("\n")[line]
            yield Detected(technology, path, line + 1, one_line(whole, 120) if len(whole) <= 120 else package)


def _declared(table: object, listing: bool = False) -> Iterator[str]:
    """Package names, from whichever tables of a manifest list dependencies."""
    if isinstance(table, list) and listing:
        for requirement in table:
            name = re.match(r"[\w.-]+", string(requirement))
            if name:
                yield name[0]
    for key, value in mapping(table).items():
        if key == "packageManager" and isinstance(value, str):
            yield value.partition("@")[0]
        elif listing and isinstance(value, list):
            yield from _declared(value, listing)
        elif listing:
            yield key
        else:
            lists = re.fullmatch(r"(?:dev-?|optional-)?(?:[dD]ependenc(?:ies|y-groups)|packages)|require(?:-dev)?", key)
            yield from _declared(value, bool(lists))


@lru_cache(maxsize=4096)
def _technology(package: str) -> Technology:
    last = package if package.startswith("@") else re.split("[/:]", re.sub(r"/v\d+$", "", package))[-1]
    for name, packages in _PACKAGES.items():
        if re.fullmatch(packages, package) or re.fullmatch(packages, last):
            return lexicon().named(name)
    return lexicon().named(last)


def _npm(text: str) -> list[str]:
    declared = mapping(json.loads(text)).get("workspaces")
    return strings_in(declared.get("packages") if isinstance(declared, dict) else declared)


def _pnpm(text: str) -> list[str]:
    import yaml

    try:
        packages = mapping(yaml.load(text, yaml.BaseLoader)).get("packages")
    except yaml.YAMLError as error:
        raise ValueError from error
    return [each for each in packages if isinstance(each, str)] if isinstance(packages, list) else []


def _cargo_or_uv(text: str) -> list[str]:
    if "workspace" not in text:
        return []
    import tomllib

    manifest = tomllib.loads(text)
    uv = mapping(mapping(manifest.get("tool")).get("uv"))
    workspace = mapping(manifest.get("workspace") or uv.get("workspace"))
    return [*strings_in(workspace.get("members")), *(f"!{each}" for each in strings_in(workspace.get("exclude")))]


def _go(text: str) -> list[str]:
    uses = re.findall(r"(?m)^use\s*(\([^)]*\)|.+)", re.sub("//.*", "", text))
    return re.findall(r'[^\s()"]+', " ".join(uses))


def _gradle(text: str) -> list[str]:
    includes = re.findall(r"(?m)^\s*include\b\s*(\([^)]*\)|(?:.*,\s*\n)*.+)", text)
    return [name.replace(":", "/") for name in re.findall(r"""["']:?([\w:.-]+)["']""", " ".join(includes))]


DECLARATIONS: dict[str, Callable[[str], list[str]]] = {
    "package.json": _npm,
    "pnpm-workspace.yaml": _pnpm,
    "lerna.json": lambda text: strings_in(mapping(json.loads(text)).get("packages")),
    "Cargo.toml": _cargo_or_uv,
    "pyproject.toml": _cargo_or_uv,
    "go.work": _go,
    "pom.xml": lambda text: re.findall(r"<module>\s*([^<\s]+)\s*</module>", text),
    "settings.gradle": _gradle,
    "settings.gradle.kts": _gradle,
}
"""How each file gives its members: as glob patterns, of which one that begins with `!` leaves some out."""


def workspace_members(root: Path, unread: Unread) -> list[Path]:
    members: set[Path] = set()
    for name, patterns_in in DECLARATIONS.items():
        if not os.path.isfile(root / name):
            continue
        with unread.guard(root / name):
            patterns = patterns_in(read_text(root / name, MAX_MANIFEST_MEGABYTES))
            left_out = _expand(root, [pattern[1:] for pattern in patterns if pattern.startswith("!")])
            declared = _expand(root, [pattern for pattern in patterns if not pattern.startswith("!")])
            members |= declared - left_out - {root}
            if len(members) > _MAX_MEMBERS:
                unread.note(root / name, f"names over {_MAX_MEMBERS} members, and the rest were not read")
    return sorted(members)[:_MAX_MEMBERS]


def _expand(root: Path, patterns: list[str]) -> set[Path]:
    """Only folders below `root` can match. `Path.glob` would search all of `node_modules` for a `**`."""
    found: set[Path] = set()
    for pattern in patterns:
        folders = {root}
        for part in Path(pattern).parts:
            if part == "**":
                for _ in range(_ANY_DEPTH):
                    folders |= set(_inside(folders, "*"))
            else:
                folders = set(_inside(folders, part))
        found |= folders
    return found


def _inside(folders: set[Path], pattern: str) -> Iterator[Path]:
    for folder in folders:
        _, names, _ = next(os.walk(folder), ("", [], []))
        for name in names:
            if name == pattern or (fnmatch(name, pattern) and name not in _NOT_SOURCE and not name.startswith(".")):
                yield folder / name
