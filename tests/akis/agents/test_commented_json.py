"""An edit of commented JSON changes the value as asked, and loses no comment."""

import json
import random

from sistem_oss.akis.agents.adapters.commented_json import Document

GAPS = ["", " ", "\n  ", "\r\n\t", " // a, ] }\n", '/* , " */', "// b\r\n"]


def test_seeded_edits():
    chance = random.Random(1)
    for _ in range(500):
        values = chance.choices([1, "// x", "\\", [], "/*"], k=chance.randint(0, 4))
        parts = [part for value in values for part in (",", json.dumps(value))][1:]
        tokens = ["{", '"list"', ":", "[", *parts, "]", "}"]
        document = Document("".join(token + chance.choice(GAPS) for token in tokens))
        comments = list(document.comments)
        for _ in range(4):
            if values and chance.random() < 0.6:
                position = chance.randrange(len(values))
                document.remove(["list", position])
                del values[position]
            else:
                values.append({"a": ["ş"]})
                document.append(["list"], values[-1])
            assert (document.value, document.comments) == ({"list": values}, comments)
