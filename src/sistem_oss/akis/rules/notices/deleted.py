"""`silinen`: a public function, class or export that is gone, and the places that still name it."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from sistem_oss.akis.census.model import Census
from sistem_oss.akis.changes.changes import Changes
from sistem_oss.akis.changes.versions import Versions
from sistem_oss.akis.growth.inline import without_inline_tests
from sistem_oss.akis.growth.moved_files import words
from sistem_oss.akis.languages.syntaxes import syntax_of
from sistem_oss.akis.model.verdict import Notice
from sistem_oss.akis.syntax.source.definitions import Definition, definitions, is_list
from sistem_oss.akis.syntax.source.nodes import Item, leaves
from sistem_oss.akis.syntax.source.syntax import Syntax
from sistem_oss.akis.syntax.source.tree import Tree, parse

_SHOWN = 3
#: By the conventions of Go and Python, other projects do not import from such a place.
_PRIVATE_PATH = re.compile(r"(?:^|/)(?:internal/|_(?!_))")


def listed(changes: Changes, census: Census | None) -> Iterator[Notice]:
    versions = changes.context.versions
    gone = _gone(versions)
    if not gone:
        return
    users = _users(versions, gone)
    renamed = {each.old for used in changes.context.renames.names.values() for each in used}
    for path, found in gone.items():
        unused = []
        for each in found:
            # Many objects may have a member by one name, so its uses prove less.
            if (places := users.get(each.name)) and not (each.is_member and each.name in renamed):
                more = f" and {len(places) - _SHOWN} more" * (len(places) > _SHOWN)
                text = f"`{each.name}` is gone, but still named at {', '.join(places[:_SHOWN])}"
                yield Notice("silinen", path, f"{text}{more}.", each.item.line)
            elif each.name not in renamed and not _PRIVATE_PATH.search(path):
                unused.append(each)
        if unused:
            names = ", ".join(f"`{each.name}`" for each in unused[:_SHOWN])
            names += f" and {len(unused) - _SHOWN} more" * (len(unused) > _SHOWN)
            text = f"The public {names} {'are' if unused[1:] else 'is'} gone."
            yield Notice("silinen", path, text, unused[0].item.line)


def _gone(versions: Versions) -> dict[str, list[Definition]]:
    """By path. A name that is newly defined in another file or class has only moved."""
    if all(map(versions.only_grew, versions.own_sources)):
        return {}
    lost, arrived = {}, set[str]()
    for path in versions.own_sources:
        if not (syntax := syntax_of(path, versions.old(path), versions.new(path))):
            continue
        old, new = (_tree(text, syntax) for text in (versions.old(path), versions.new(path)))
        before, after = (
            {_full_name(each, syntax): each for each in definitions(tree.items, syntax)}
            for tree in (old, new)
        )
        arrived.update(name[-1] for name in after.keys() - before.keys())
        # What the file now imports, others can still import from it.
        imported = {(token.text,) for line in new.imports for token in leaves(line.parts)}
        missing = before.keys() - after.keys() - imported
        exported = _exported(old, syntax)
        lost[path] = [
            each
            for name, each in before.items()
            # A class that is gone stands for its methods.
            if name in missing and name[:-1] not in missing and name[:-1] not in imported
            if _is_public(each, exported, syntax)
        ]
    gone = {path: [d for d in found if d.name not in arrived] for path, found in lost.items()}
    return {path: found for path, found in gone.items() if found}


def _tree(text: str, syntax: Syntax) -> Tree:
    return parse(without_inline_tests(text, syntax), syntax)


def _full_name(definition: Definition, syntax: Syntax) -> tuple[str, ...]:
    owners = (owner for owner in definition.owners if not is_list(owner))
    # Go names a method's type before it, and Rust in the head of an `impl`.
    receiver = re.findall(r"^func\(\w* ?\*?(\w+)", definition.item.head)
    types = (o.name(syntax) or re.sub(r"<[^<>]*>", " ", o.outline).split()[-1] for o in owners)
    return *receiver, *types, definition.name


def _exported(tree: Tree, syntax: Syntax) -> set[str]:
    """The names that a statement such as `module.exports = Cart` makes public."""
    exports = (item for item in tree.items if re.match(syntax.public, item.head))
    return {word for item in exports if not item.name(syntax) for word in words(item.head)}


def _is_public(definition: Definition, exported: set[str], syntax: Syntax) -> bool:
    def is_open(item: Item) -> bool:
        name = item.name(syntax)
        return bool(
            re.match(syntax.public, item.head) or name in exported or item.head[:4] == "impl"
        )

    item, owners = definition.item, definition.owners
    if definition.is_attribute or not all(map(is_open, owners)):
        return False
    if owners and is_list(owners[-1]):
        return True
    return bool(re.match((owners and syntax.public_member) or syntax.public, item.head))


def _users(versions: Versions, gone: dict[str, list[Definition]]) -> dict[str, list[str]]:
    """The places in source that name each. Nothing is told of a name that is still defined."""
    wanted = {each.name: each for found in gone.values() for each in found}
    syntaxes = set(map(syntax_of, gone))
    changed = ((p, versions.new(p)) for p in versions.sources if syntax_of(p) in syntaxes)
    users, defined = defaultdict(list), set[str]()
    for path, text in itertools.chain(changed, versions.unchanged_sources(syntaxes)):
        if words(text).isdisjoint(wanted) or not (syntax := syntax_of(path, text)):
            continue
        tree = parse(text, syntax)
        defined.update(each.name for each in definitions(tree.items, syntax))
        for token in (t for t in tree.tokens if t.text in wanted and t.kind == "name"):
            if text.endswith((".", "::"), 0, token.start) or not wanted[token.text].is_member:
                users[token.text].append(f"{path}:{token.line}")
    return {name: list(dict.fromkeys(at)) for name, at in users.items() if name not in defined}
