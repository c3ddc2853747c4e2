from assist_bringup.cli import COMMANDS
from support import command_reference


def test_the_page_of_commands_is_what_the_parsers_say():
    written = command_reference.PAGE.read_text(encoding="utf-8")
    assert written == command_reference.page(), command_reference.__doc__


def test_every_argument_is_explained():
    arguments = [(name, a) for name in COMMANDS for a in command_reference.arguments_of(name)]
    assert not [(name, argument.dest) for name, argument in arguments if not argument.help]
