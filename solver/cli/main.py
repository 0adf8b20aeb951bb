"""The `klondike` command: its subcommands, which load on demand, and how each of them ends."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from solver import __version__
from solver.cli.output import note
from solver.formats.entry import UnknownCardsError
from solver.game.errors import KlondikeError

# Each command's line in `--help`. The command NAME is defined as NAME in `solver/cli/NAME.py`.
COMMANDS = {
    "solve": "Find a win for a deal, or prove that there is none.",
    "verify": "Check a list of moves, or the proof of a loss.",
    "hint": "Advise on the next move, without seeing the hidden cards.",
    "guide": "Win a real game step by step, naming each card that turns up.",
    "review": "Find the move that lost a game, and whether it was a mistake.",
    "deal": "Print deals, in our formats or another program's.",
    "rate": "Measure how many deals can be won, across rule variants.",
    "compare": "Compare strategies in play, or move orders in the search.",
    "tune": "Fit the points of a strategy, and measure the gain.",
    "report": "Show the results that rate or compare saved.",
    "watch": "Show one game of a strategy, move by move.",
    "generate": "Find winnable deals, graded easy, medium or hard.",
    "grade": "Say how hard given deals are.",
    "serve": "Serve a card table for your browser, and a JSON API for games.",
    "export": "Write the solver for apps and browsers: a WebAssembly module, or a static site.",
}


class LazyGroup(click.Group):
    """Loads subcommands on demand, and turns their failures into messages and exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"solver.cli.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with reported(ctx):  # This is where `--help` and `--version` print.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with reported(ctx):
            return super().invoke(ctx)


@click.group(
    "klondike",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="klondike")
def cli() -> None:
    """Solve Klondike deals, prove them unwinnable, and measure win rates.

    Start with: klondike solve 42
    """
    context = click.get_current_context()
    if context.invoked_subcommand != "solve":  # It logs nothing, and starts sooner without.
        from solver.cli.notices import notices_printed

        context.with_resource(notices_printed())


def main() -> None:
    exit_on_lost_interrupt()
    # We use no linear algebra, and OpenBLAS would spend time starting its threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage, so collect seldom, and not at all at exit.
    gc.set_threshold(100_000)
    try:
        cli(prog_name="klondike")
    finally:
        gc.freeze()


BAD_INPUT = 2
OUR_FAULT = 70
INTERRUPTED = 130
PIPE_CLOSED = 141


@contextmanager
def reported(ctx: click.Context) -> Iterator[None]:
    """Turn whatever a command raises into one message and its exit status."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (KeyboardInterrupt, click.Abort):
        _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        sys.exit(PIPE_CLOSED)
    except UnknownCardsError as error:
        is_advice = ctx.invoked_subcommand in ("hint", "guide")
        pointer = "" if is_advice else ". For advice on such a game, use `klondike hint`"
        _fail(f"Error: {error}{pointer}", BAD_INPUT)
    except KlondikeError as error:
        _fail(f"Error: {error}", BAD_INPUT)
    except OSError as error:
        _discard_output()
        where = f"{error.filename}: " if error.filename else ""
        _fail(f"Error: {where}{error.strerror or error}", BAD_INPUT)
    except MemoryError:
        _fail("Error: this machine ran out of memory; try a lower --memory", BAD_INPUT)
    except Exception as error:
        if _follows_interrupt(error):
            _fail("Interrupted.", INTERRUPTED)
        if os.environ.get("KLONDIKE_DEBUG"):
            raise
        _fail(
            f"Internal error: {type(error).__name__}: {error}\n"
            "This is a fault in klondike. Run it with KLONDIKE_DEBUG=1 for the details.",
            OUR_FAULT,
        )


def exit_on_lost_interrupt() -> None:
    """Honour a Ctrl-C that lands in a callback of the compiler, which would print and drop it."""
    usual = sys.unraisablehook

    def hook(unraisable: "sys.UnraisableHookArgs") -> None:
        if unraisable.exc_type is KeyboardInterrupt:
            note("Interrupted.")
            os._exit(INTERRUPTED)
        usual(unraisable)

    sys.unraisablehook = hook


def _follows_interrupt(error: BaseException | None) -> bool:
    """Extension modules turn a Ctrl-C into `SystemError` or `ImportError`."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def _discard_output() -> None:
    """Keep Python from failing again when it flushes a broken standard output at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> NoReturn:
    with suppress(OSError):
        note(message)
    sys.exit(status)
