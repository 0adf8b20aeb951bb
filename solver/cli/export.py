"""`klondike export`."""

from pathlib import Path

import click

from solver.cli.output import announce_compiling, say

_folder = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


@click.group()
def export() -> None:
    """Write the solver for apps and browsers, which then need no Python and no server."""


@export.command()
@_folder
def module(folder: Path) -> None:
    """Write the solver as a WebAssembly module, for Node, a page or a worker."""
    from solver.export.module import export_module

    announce_compiling()
    export_module(folder)
    say(f"Wrote the module to {folder}. Import klondike.js from there.")


@export.command()
@_folder
def site(folder: Path) -> None:
    """Write the whole page as static files, for any web host."""
    from solver.export.site import export_site

    announce_compiling()
    export_site(folder)
    say(f"Wrote the site to {folder}. Any static web host can serve it.")
