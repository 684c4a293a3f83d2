import random
import shutil
import subprocess

import pytest

from sistem_oss.akis.syntax.bash import parser, rewrite
from sistem_oss.akis.syntax.bash.syntax import BashSyntaxError
from support import posix_only

WORDS = [
    *("a", "x=1", "'a b'", '"a $x"', "a\\ b", "$(a b)", '"$(a ")")"', "`a`", "${x:-a b}", "a#b"),
    *("$((1+(2)))", "@(a|b)", "$'a\\'b'", "<(a)", ">f", "2>&1", "<<<a", "${#x}", "{a,b}", "fi"),
    *("$(case a in a) b;; esac)", '"a\nb"', "\\\n", "$(a # )\n)", "'#'", "$((a) )"),
]
SHAPES = [
    *("W W", "S; S", "S\nS", "S && S", "S ||\nS", "a | a W", "! a W", "( S )", "{ S; }", "a & S"),
    *("if S; then S; elif S\nthen S; else S; fi", "while S; do S; done", "f() { S; }"),
    *("for i in W W; do S; done", "for ((i=0;i<2;i++)); do S; done", "function f { S\n}"),
    *("case W in a|b) S;; (c) S;& *) ;; esac", "{ a <<E\n$(a) ' W\nE\n}", "{ a # ' (\n}"),
    *("{ a <<-'E' && a\n\t$(\n\tE\n}", "((1<2))", "x=(a 'b c'\nd)", "until S; do S; done >f"),
    *("{ if S; then (S) fi }", "((1))# a\na"),
]
NOISE = [*";&|()'\"`\n\\#{} ", "fi ", " done", "$(", "${", "&&", ";;", " then ", "<"]


def script(chance, depth=0):
    if depth > 2:
        return "a " + chance.choice(WORDS)
    return "".join(
        script(chance, depth + 1) if c == "S" else chance.choice(WORDS) if c == "W" else c
        for c in chance.choice(SHAPES)
    )


def damaged(chance, text):
    cut = chance.randrange(len(text))
    return text[:cut] + chance.choice(["", *NOISE]) + text[cut + chance.randrange(3) :]


def bash_accepts(text):
    argv = [shutil.which("bash"), "-n", "-O", "extglob"]
    done = subprocess.run(argv, input=text.encode(), capture_output=True)
    return not (done.returncode or done.stderr)


def accepts(text):
    try:
        parser.parse(text)
    except BashSyntaxError:
        return False
    return True


def disagreements(seed, count):
    """What bash accepts must parse, and must still be bash after either rewrite."""
    chance = random.Random(seed)
    for number in range(count):
        text = script(chance) + "\n"
        text = damaged(chance, text) + "\n" if number % 2 else text
        if bash_accepts(text) and not (
            accepts(text)
            and bash_accepts(rewrite.strict(text))
            and bash_accepts(
                rewrite.past_failures(text, lambda a, b: ("run", "skip", "stop")[(a + b) % 3])
            )
        ):
            yield text


@posix_only
@pytest.mark.skipif(not shutil.which("bash") or not bash_accepts("a |& b"), reason="needs bash 4")
def test_it_agrees_with_bash_on_generated_scripts():
    assert list(disagreements(1, 200)) == []


def test_noise_raises_nothing_but_a_syntax_error():
    chance = random.Random(2)
    texts = ("".join(chance.choices(WORDS + NOISE * 2, k=8)) for _ in range(2000))
    assert {accepts(text) for text in texts} == {True, False}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("""a 'b c' "d\\"e" f\\ g""", ["a", "b c", 'd"e', "f g"]),
        ("X=1 >out a b#c \\\n d 2>&1 # e", ["a", "b#c", "d"]),
        ("""a "$(b ")")" ${c:-d e} '' !(f|g)""", ["a", '$(b ")")', "${c:-d e}", "", "!(f|g)"]),
        ("a <<E b\nc; d\nE", ["a", "b"]),
    ],
)
def test_words(text, words):
    (statement,) = parser.parse(text)
    assert statement.pipelines[0].words == words


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("a\nb 'c\nd", 2, "' that is never closed"),
        ("a\nif b; then c", 2, "expects `fi`"),
        ("a &&\n", 1, "expects a command"),
        ("a\n\ndone", 3, "has `done`"),
        ("cat <<E\nx\n  E\npytest", 1, "no line `E` closes"),
        ("( " * 3000, 1, "limit of 50"),
        ("a $((" * 3000, 1, "limit of 50"),
        ('"${a:-' * 3000, 1, "limit of 50"),
        ("a" * 2_000_001, 1, "limit of 2,000,000"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_refusal_names_the_line(text, line, problem):
    with pytest.raises(BashSyntaxError, match=problem) as refusal:
        parser.parse(text)
    assert refusal.value.line == line


def test_parentheses_that_only_look_like_arithmetic_are_not_tried_again_and_again():
    assert accepts("a " + "$((b " * 22 + ") )" * 22)
