"""Installs Mesa's software Vulkan driver from conda-forge into a folder, with no need for root."""

import asyncio
import json
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main(folder: Path) -> None:
    prefix = folder / "prefix"
    packages = await solve(
        ["conda-forge"], ["mesa-lavapipe", "libvulkan-loader"], virtual_packages=VirtualPackage.detect()
    )
    await install(packages, prefix, show_progress=False)

    # The loader gets a folder to itself, so that the library path shadows none of the system's libraries.
    loader = folder / "loader" / "libvulkan.so.1"
    loader.parent.mkdir(exist_ok=True)
    loader.unlink(missing_ok=True)
    loader.symlink_to(prefix / "lib" / loader.name)

    driver = json.loads(next(prefix.glob("share/vulkan/icd.d/lvp_icd*.json")).read_text())
    driver["ICD"]["library_path"] = str(prefix / "lib" / "libvulkan_lvp.so")
    (folder / "driver.json").write_text(json.dumps(driver))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).resolve()))
