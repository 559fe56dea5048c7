"""Installs Mesa's software Vulkan driver from conda-forge into a folder, with no need for root."""

import argparse
import asyncio
import json
import os
import shutil
import tempfile
from pathlib import Path

from rattler import VirtualPackage, install, solve

# The packages, and their libraries, that NVIDIA's Vulkan driver needs even with no display.
LOADERS = ["libvulkan-loader", "libegl", "libgl", "xorg-libxext"]
LOADER_LIBRARIES = ["vulkan", "EGL", "GL", "GLX", "GLdispatch", "X11", "Xext", "xcb", "Xau", "Xdmcp"]


async def fetch(names: list[str], prefix: Path) -> None:
    packages = await solve(["conda-forge"], names, virtual_packages=VirtualPackage.detect())
    await install(packages, prefix, show_progress=False)


def install_driver(folder: Path) -> None:
    prefix = folder / "prefix"
    asyncio.run(fetch(["mesa-lavapipe", "libvulkan-loader"], prefix))

    # The loader gets a folder to itself, so that the library path shadows none of the system's libraries.
    loader = folder / "loader" / "libvulkan.so.1"
    loader.parent.mkdir(exist_ok=True)
    loader.unlink(missing_ok=True)
    loader.symlink_to(prefix / "lib" / loader.name)

    driver = json.loads(next(prefix.glob("share/vulkan/icd.d/lvp_icd*.json")).read_text())
    driver["ICD"]["library_path"] = str(prefix / "lib" / "libvulkan_lvp.so")
    (folder / "driver.json").write_text(json.dumps(driver))


def copy_loaders(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as prefix:
        asyncio.run(fetch(LOADERS, Path(prefix)))
        for name in LOADER_LIBRARIES:
            shutil.copy(next(Path(prefix).glob(f"lib/lib{name}.so.?")), folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--loaders", action="store_true", help="copy only the loaders, to carry to a GPU machine")
    arguments = parser.parse_args()
    (copy_loaders if arguments.loaders else install_driver)(arguments.folder.resolve())
    # rattler's Tokio threads cannot be stopped, and now and then crash an interpreter that shuts down under them
    # (github.com/PyO3/pyo3-async-runtimes/issues/40). The work is done, so leave without shutting down.
    os._exit(0)
