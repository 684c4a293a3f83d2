"""`profil`: show model profiles, or who may review whom."""

from sistem_oss.akis import profil as profiles
from sistem_oss.akis.commands import parser
from sistem_oss.ortak import cli


def run(argv: list[str]) -> int:
    options = parser(
        "profil", "Show the model profiles, or one of them.", "opus --reviewer", takes=0
    )
    options.add_argument("name", nargs="?", metavar="ad")
    options.add_argument(
        "--reviewer", action="store_true", help="those that may review this profile's work"
    )
    options.add_argument("--json", action="store_true", help="print one JSON document")
    args = options.parse_args(argv)
    if args.name is None:
        if args.reviewer:
            options.error("--reviewer needs the writer's profile")
        chosen = profiles.profiller()
    elif args.reviewer:
        chosen = profiles.reviewer_adaylari(args.name)
    else:
        chosen = [profiles.profil_coz(args.name)]
    if not args.json:
        print(profiles.profil_tablosu(chosen))
    elif args.name is None or args.reviewer:
        cli.print_json({"surum": 1, "profiller": [profile._asdict() for profile in chosen]})
    else:
        cli.print_json({"surum": 1, **chosen[0]._asdict()})
    return 0
