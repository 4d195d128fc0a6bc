"""Print pyproject.toml's `libraries`, those of all extras among them, or its development `tools` without their pins."""

import sys
import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
tools = [tool.partition("==")[0] for tool in extras.pop("dev")]  # the pins are for the newest libraries
lists = {"libraries": chain(project["dependencies"], *extras.values()), "tools": tools}
print(*(line for line in lists[sys.argv[1]] if not line.startswith(project["name"])), sep="\n")
