"""Stands for `pip install` in the guide: fails unless all that its arguments ask for is installed."""

import sys
from importlib.metadata import distribution
from pathlib import Path

import tomllib
from packaging.requirements import Requirement


def requirements(argument):
    if not argument.startswith("./"):
        return [argument]
    folder, _, extra = argument.removesuffix("]").partition("[")
    project = tomllib.loads(Path(folder, "pyproject.toml").read_text())["project"]
    return project["dependencies"] + (project["optional-dependencies"][extra] if extra else [])


def check(requirement):
    installed = distribution(requirement.name)
    assert installed.version in requirement.specifier, f"{requirement} is not {installed.version}"
    for extra in requirement.extras:
        assert extra in installed.metadata.get_all("Provides-Extra"), f"{requirement} has no such extra"


assert sys.argv[1] == "install"
for argument in sys.argv[2:]:
    for text in requirements(argument):
        check(Requirement(text))
