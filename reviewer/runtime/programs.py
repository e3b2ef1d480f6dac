"""Installs programs from conda-forge into the user's cache."""

import asyncio
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from reviewer.runtime.environment import SetupError
from reviewer.runtime.home import cache_folder


def installed(name: str, packages: Sequence[str]) -> Path:
    """The folder that holds `packages`, downloading them on first use."""
    prefix = cache_folder() / name
    complete = prefix / ".complete"
    if complete.exists():
        return prefix
    umask = os.umask(0o022)  # under root, another user runs these programs
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.parent / "install.lock"):
            if not complete.exists():
                print(f"Installing {', '.join(packages)} from conda-forge (once)…", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(prefix, packages))
                complete.touch()
    except Exception as error:  # rattler's errors share no base class
        raise SetupError(f"Could not install {', '.join(packages)} into {prefix}: {error}") from None
    finally:
        os.umask(umask)
    return prefix


async def _install(prefix: Path, packages: Sequence[str]) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=prefix.parent / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", show_progress=False)
