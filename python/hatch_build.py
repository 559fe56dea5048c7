"""Builds the two extensions for a wheel."""

import importlib.util
import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

#: Each extension, and how cargo builds it. Taking the whole workspace gives them the features, and so the compiled
#: dependencies, of the command and the tests.
EXTENSIONS = {"_learn": [], "_core": ["--no-default-features"]}
CARGO = ["cargo", "build", "--locked", "--release", "--workspace", "--lib", "--message-format=json-render-diagnostics"]


class Extensions(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        for name, features in EXTENSIONS.items():
            output = subprocess.check_output([*CARGO, *features], cwd=root, env=os.environ | tools(root), text=True)
            messages = map(json.loads, output.splitlines())
            built = next(one for one in messages if one.get("target", {}).get("name") == "finwake_python")
            extension = root / "python" / "finwake" / (name + (".pyd" if os.name == "nt" else ".abi3.so"))
            # Writing over a library would crash a process that has it loaded.
            extension.unlink(missing_ok=True)
            shutil.copy(built["filenames"][0], extension)
            build_data["artifacts"].append(extension.relative_to(root).as_posix())
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data |= {"pure_python": False, "tag": f"cp311-abi3-{platform}"}


def tools(root: Path) -> dict[str, str]:
    """Where libtorch and cmake are among the build's requirements, unless `./x` has put them where cargo looks."""
    if (root / ".venv" / "torch").exists():
        return {}
    torch = importlib.util.find_spec("torch")
    assert torch and torch.origin, "torch is one of the build's requirements"
    return {"LIBTORCH": str(Path(torch.origin).parent), "CMAKE": "cmake"}
