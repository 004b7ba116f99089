"""The `wiredesk` command."""

import signal
import sys

import typer

from . import alerts, dead, deployment, evaluate, files, replay, schema, train

app = typer.Typer(
    help="Turns financial news into summaries and checked headlines.",
    epilog="Exit status: 0 all done, 1 some input rejected, 2 could not run.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    files.run,
    files.summarize,
    deployment.serve,
    replay.replay,
    deployment.tail,
    deployment.status,
    alerts.alerts,
    evaluate.evaluate,
    schema.schema,
):
    app.command()(command)
app.add_typer(dead.app, name="dead")
app.add_typer(train.app, name="train")


@app.callback()
def _prepare_process() -> None:
    from stream.runtime.logs import configure_logging

    configure_logging("wiredesk")
    for number in (signal.SIGTERM, signal.SIGHUP):  # These clean up as Ctrl-C does.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def main() -> None:
    try:
        app()
    except Exception as error:
        from confluent_kafka import KafkaException

        from stream.runtime.errors import CannotRun

        if isinstance(error, CannotRun | OSError | KafkaException):
            print(f"wiredesk: {error}", file=sys.stderr)
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(2)
