import contextlib
import logging
import socket
import webbrowser

import click
from werkzeug.serving import make_server

from autograder.bank.catalogue import catalogue
from autograder.cli.common import bank_here
from autograder.errors import InputError, did_you_mean
from autograder.practice.app import make_app
from autograder.practice.coach import Coach

_LOOPBACK = "127.0.0.1"


@click.command("practice")
@click.argument("scope", metavar="[TOPIC|PROBLEM]", default="")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option("--browser/--no-browser", default=True, help="Open the page.  [default: open it]")
def command(scope: str, port: int, browser: bool) -> None:
    """Practise fresh variants in a page that only this machine can reach.

    \b
    Example:
      autograder practice probability
    """
    bank = bank_here()
    coach = Coach(bank, catalogue(bank))
    scope = scope.strip("/")
    if not coach.within(scope):
        known = [name for entry in coach.entries for name in (entry["topic"], entry["id"])]
        raise InputError(f"There is no topic or problem {scope!r}.{did_you_mean(scope, known)}")
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with socket.create_server((_LOOPBACK, port)) as listener:
        server = make_server(_LOOPBACK, port, make_app(coach), threaded=True, fd=listener.fileno())
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{scope and 'next/' + scope}"
        click.echo(f"Practice is at {address}\nPress Ctrl+C to stop.")
        if browser:
            webbrowser.open(address)
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
