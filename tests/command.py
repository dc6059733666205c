"""Running the `bpe-lab` command in a test."""

from click.testing import CliRunner

from bpe.cli import main


def run(line, *more, input=None):
    return CliRunner().invoke(main, [*line.split(), *more], input, catch_exceptions=False)


def succeeds(line, *more, input=None):
    result = run(line, *more, input=input)
    assert result.exit_code == 0, result.stderr
    return result


def fails(line, *more, input=None):
    result = run(line, *more, input=input)
    assert result.exit_code != 0
    assert result.stdout == ""
    (message,) = result.stderr.splitlines()
    assert message.startswith("Error: ")
    return message
