"""`sistem-vaka`: measures a code reviewer on twin changes, one faulty and one correct."""


def main(argv: list[str] | None = None) -> int:
    # Imported here, so that reading results does not load what runs a reviewer.
    from sistem_oss.akis.vaka.command import command
    from sistem_oss.ortak import cli

    return cli.run("sistem-vaka", command, argv)
