"""Reads the shell commands out of a Makefile, a justfile or a Taskfile."""

import re
from collections.abc import Callable, Iterator, Mapping

from sistem_oss.akis.reach.values import ROOT

# Not compiled here, since every hook loads this module and few read a task file.
_VARIABLE = r"\$\$|\$[({]([\w.-]++)[)}]|\$([<^@*])"
_SETTING = r"(?:(?:export|override)\s++)*+([\w.-]++)\s*+([:?+!]{0,3})=\s*+(.*)"
_INCLUDE = r"[-s]?include\s++(.*)"
_RULE = r"([^:=]++)::?+(?!=)([^;]*+);?(.*)"
_MESSAGE = r"(?m)^[ \t@]*+\$[({](?:info|warning|error) .*"
_BUILT_IN = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar"}
_JUST_RECIPE = r"@?([\w-]++)[^:]*+:(?!=)(.*)"
_TASKFILE_TASK = r"  ([\w:.-]+):(?!\S)(.*)"
_LONGEST_LINE = 20_000
_MOST_PASSES = 8


class Makefile:
    """Both branches of a conditional count, since only a run can tell which is taken."""

    def __init__(self, folder: str, given: Mapping[str, str], read: Callable[[str], str]) -> None:
        self._given = {"CURDIR": f"{ROOT}/{folder}".rstrip("/"), **given}
        self._read = read
        self._values = {name: [value] for name, value in _BUILT_IN.items()}
        self._needs: dict[str, list[str]] = {}
        self._recipes: dict[str, list[str]] = {}
        self._loaded: set[str] = set()

    def load(self, name: str) -> None:
        if name in self._loaded:
            return
        self._loaded.add(name)
        targets: list[str] = []
        lines = iter(re.sub(_MESSAGE, "", re.sub(r"\\\n\s*+", " ", self._read(name))).split("\n"))
        for line in lines:
            text = line.partition("#")[0].strip()
            if line.startswith("\t") and targets:
                for target in targets:
                    self._recipes[target].append(line)
            elif text.startswith("define "):
                body = iter(lambda: next(lines, "endef").strip(), "endef")
                self._values[text.split()[1]] = ["\n".join(body)]
            elif setting := re.fullmatch(_SETTING, text):
                self._set(*setting.groups())
            elif included := re.fullmatch(_INCLUDE, text):
                for path in self._expand(included[1]).split():
                    self.load(path)
            elif rule := re.fullmatch(_RULE, text):
                targets = self._expand(rule[1]).split()
                for target in targets:
                    self._needs.setdefault(target, []).append("" if "=" in rule[2] else rule[2])
                    self._recipes.setdefault(target, []).append(rule[3])

    def commands(self, goals: list[str]) -> Iterator[str]:
        """The recipe lines that these targets need. All lines, where that cannot be told."""
        plain = [target for target in self._needs if target[0] != "." and "%" not in target]
        default = self._values.get(".DEFAULT_GOAL") or plain[:1]
        waiting = list(reversed(goals or default))
        seen: set[str] = set()
        patterns = [rule for rule in self._needs if "%" in rule]
        unread = list(self._needs)
        if not all(self._rules_for(goal, patterns) for goal in waiting):
            waiting, unread = unread, []
        stack: list[str | list[str]] = list(waiting)
        while stack:
            if isinstance(target := stack.pop(), list):
                yield from target
                continue
            if target in seen:
                continue
            seen.add(target)
            for rule, stem in self._rules_for(target, patterns):
                needs = self._expand(" ".join(self._needs[rule])).replace("%", stem).split()
                automatic = {"@": target, "*": stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
                lines = filter(str.strip, self._recipes[rule])
                # A recipe waits beneath what it needs, so the lines come in make's order.
                stack.append([text for line in lines for text in self._readings(line, automatic)])
                # A pattern rule such as `%: %.in` would lead on for ever.
                stack += [need for need in reversed(needs) if not stem or need in self._needs]
                if any("$" in need for need in needs):
                    stack, unread = stack + list(unread), []

    def _rules_for(self, target: str, patterns: list[str]) -> list[tuple[str, str]]:
        """Each rule that may make `target`, with what its `%` stands for."""
        if any(self._recipes.get(target, ())):
            return [(target, "")]
        rules = [(target, "")] if target in self._needs else []
        for rule in patterns:
            start, _, end = rule.partition("%")
            if target.startswith(start) and target.endswith(end):
                rules.append((rule, target[len(start) : len(target) - len(end)]))
        return rules

    def _set(self, name: str, operator: str, value: str) -> None:
        values = self._values.setdefault(name, [])
        if operator == "+" and values:
            values[-1] += " " + value
        elif operator != "?" or not values:
            values.append(self._expand(value) if ":" in operator else value)

    def _readings(self, line: str, automatic: dict[str, str]) -> Iterator[str]:
        """The line with each variable's last value, and with its first if that differs."""
        for text in dict.fromkeys(self._expand(line, automatic, choice) for choice in (-1, 0)):
            text = re.sub(r"\$\((?:shell|call) ", "$(", text).replace("$$", "$")
            yield re.sub(r"(?m)^[\s@+-]++", "", text)

    def _expand(self, text: str, automatic: Mapping[str, str] = {}, choice: int = -1) -> str:
        def value(match: re.Match[str]) -> str:
            if not (name := match[1]):
                return automatic.get(match[2], match[0])
            unset = "python" if name.startswith("PYTHON") else ""
            found = self._given.get(name) or self._values.get(name, [unset])[choice]
            return found[: _LONGEST_LINE // max(text.count("$"), 1)]

        for _ in range(_MOST_PASSES):
            if "$" not in text:
                break
            text = re.sub(_VARIABLE, value, text)
        return re.sub(r"\$\(call ([\w.-]++)[^()]*+\)", value, text)


def recipe_lines(text: str, goals: list[str], *, is_yaml: bool) -> Iterator[str]:
    """The commands that these recipes of a justfile or Taskfile need. All, if one is unknown."""
    settings = dict(re.findall(r"""(?m)^(\w++) *+:= *+["'](.*)["'] *+$""", text))
    recipes: dict[str, list[str]] = {}
    needs: dict[str, list[str]] = {}
    name = ""
    for line in text.replace("\\\n", " ").split("\n"):
        if header := re.fullmatch(_TASKFILE_TASK if is_yaml else _JUST_RECIPE, line):
            name = header[1]
            recipes[name] = [header[2]] if is_yaml else []
            needs[name] = re.findall(r"[\w:.-]++", header[2])
        elif name and line[:1] in (" ", "\t"):
            recipes[name].append(line)
            # A Taskfile names other tasks after `deps:` or `task:`, or alone in a list.
            if is_yaml and (listed := re.fullmatch(r"[\s-]++(?:(?:deps|task): (.*)|(\S++))", line)):
                needs[name] += re.findall(r"[\w:.-]++", listed[1] or listed[2])
    goals = goals or (["default"] if is_yaml else list(recipes)[:1])
    reached = goals[:] if goals and goals[0] in recipes else list(recipes)
    waiting = reached[::-1]
    while waiting:
        if needs.get(name := waiting[-1]):
            waiting += reversed(needs.pop(name))
        else:
            yield from (_undecorated(line, settings) for line in recipes.pop(waiting.pop(), []))


def _undecorated(line: str, settings: dict[str, str]) -> str:
    line = re.sub(r"\{\{ *+(\w++) *+\}\}", lambda name: settings.get(name[1], "$" + name[1]), line)
    line = re.sub(r"^[\s@-]++(?:(?:cmd|sh): ++)?", "", line).rstrip()
    is_quoted = line[:1] in "'\"" and line.count(line[:1]) == 2 and line.endswith(line[:1])
    return line[1:-1] if is_quoted else line
