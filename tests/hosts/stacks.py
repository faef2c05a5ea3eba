"""The releases of OVOS that we run under, each in an environment of its own."""

import shutil
from pathlib import Path

from ..support.processes import INSTALLERS_PYTHON, make_environment

OLD_SETUPTOOLS = "setuptools<81"  # ovos-plugin-manager before 2 imports pkg_resources
# Listener 0.5.0 does not flush the audio that it gets over the bus, and 3.14's buffers hold it all.
NEWEST_FOR_PYPIS_LISTENER = "3.13"
STACKS = {
    "stable": ["ovos-plugin-manager==0.9.0", "ovos-dinkum-listener==0.4.0", OLD_SETUPTOOLS],
    "testing": ["ovos-plugin-manager==1.0.3", "ovos-dinkum-listener==0.5.0", OLD_SETUPTOOLS],
    "pypi": ["ovos-plugin-manager==2.2.0", "ovos-dinkum-listener==0.5.0"],
    "alpha": [
        "--prerelease=allow",
        "ovos-plugin-manager==3.1.0a1",
        "ovos-dinkum-listener==0.11.3a1",
    ],
    "servers": [
        "--prerelease=allow",
        "ovos-stt-http-server==0.28.3a1",
        "wyoming-ovos-stt==0.2.0",
        "ovos-simple-listener",
    ],
    "skills": [
        "ovos-plugin-manager==2.2.0",
        "ovos-dinkum-listener==0.5.0",
        "ovos-core==2.1.1",
        "ovos-adapt-parser==1.0.9",
        "ovos-padatious==1.4.3",  # built with Debian's libfann-dev and swig
        "ovos-utterance-normalizer==0.2.3",
        "ovos-utterance-plugin-cancel==0.2.5",  # this plugin manager cannot find 0.2.8
        "ovos-date-parser==0.29.0",
        "ovos-skill-alerts==0.1.28",
        "ovos-skill-date-time==1.1.5",
        "ovos-skill-volume==0.1.16",
        OLD_SETUPTOOLS,
    ],
    "stable-core": [
        "ovos-plugin-manager==0.9.0",
        "ovos-core==1.3.1",
        "ovos-workshop==3.4.0",
        "ovos-adapt-parser==1.0.9",
        "ovos-padatious==1.4.3",
        "ovos-skill-volume==0.1.16",
        OLD_SETUPTOOLS,
    ],
    "testing-core": [
        "ovos-plugin-manager==1.0.3",
        "ovos-core==2.1.1",
        "ovos-workshop==7.0.6",
        "ovos-adapt-parser==1.0.9",
        "ovos-padatious==1.4.3",
        "ovos-skill-volume==0.1.16",
        OLD_SETUPTOOLS,
    ],
    "alpha-core": [
        "--prerelease=allow",
        "ovos-plugin-manager==3.1.0a1",
        "ovos-core==3.7.5a1",
        "ovos-workshop==9.8.20a1",
        "ovos-adapt-parser==1.6.8a1",
        "ovos-padatious==2.2.8a1",
        "ovos-skill-volume==0.12.2a1",
    ],
}


def make_stack(stack, folder, wheel, *extras):
    """Installs it in `folder`, with our wheel and the kit; returns its `bin`."""
    kit = shutil.copytree(Path(__file__).with_name("kit"), folder / "kit")
    requirements = [wheel, kit, "ovos-messagebus", *STACKS[stack], *extras]
    if stack.removesuffix("-core") in ("stable", "testing"):
        requirements.append("numpy==1.26.4")  # as the installer has
    python = INSTALLERS_PYTHON if OLD_SETUPTOOLS in requirements else None
    if stack == "pypi":
        python = NEWEST_FOR_PYPIS_LISTENER
    return make_environment(folder / "venv", *requirements, python=python)
