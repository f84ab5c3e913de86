"""The `archive-lattice` command. Each command imports its heavy libraries only when it runs."""

import typer

app = typer.Typer(
    help="Find the repeat in every image of a textile archive, then query and browse the catalogue.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    app()
