"""Makes the `meaning` and `speed` extras plain dependencies wherever they have wheels.

Markers cannot tell musl from glibc, so a wheel built on musl leaves them out, and is tagged for musl alone.
HINDBRAIN_WHEEL_FOR=musllinux_1_1_aarch64, or the like, builds that wheel anywhere. Installers prefer it where it fits.
"""

import os

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

HAS_WHEELS = (
    "python_version < '3.15' and ("
    "(sys_platform == 'linux' and (platform_machine == 'x86_64' or platform_machine == 'aarch64'))"
    " or (sys_platform == 'darwin' and (platform_machine == 'arm64' or python_version < '3.14'))"
    " or (sys_platform == 'win32' and platform_machine == 'AMD64'))"
)
# On a Mac, RE2 has wheels only for the latest systems, and pip would try to compile it on the others.
EXTRAS = {"meaning": HAS_WHEELS, "speed": f"sys_platform != 'darwin' and {HAS_WHEELS}"}


def musl_platform():
    own = [tag for tag in platform_tags() if tag.startswith("musllinux_1_1_")]
    return os.environ.get("HINDBRAIN_WHEEL_FOR") or next(iter(own), None)


class Dependencies(MetadataHookInterface):
    def update(self, metadata):
        metadata["dependencies"] = list(self.config["dependencies"])
        for extra, marker in () if musl_platform() else EXTRAS.items():
            metadata["dependencies"] += [f"{each}; {marker}" for each in metadata["optional-dependencies"][extra]]


class Tag(BuildHookInterface):
    def initialize(self, version, build_data):
        if musl_platform():
            build_data["tag"] = f"py3-none-{musl_platform()}"
