from languages.conftest import command_line  # noqa: F401
