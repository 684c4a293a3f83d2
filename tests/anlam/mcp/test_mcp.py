import json
import os
import subprocess
import sys
import time

import pytest

from anlam_support import KEY, anlam, note, provider_fixture  # noqa: F401
from sistem_oss.anlam.mcp import protocol
from sistem_oss.anlam.mcp.tools import Tools
from sistem_oss.anlam.search import Searcher
from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puanla import uret
from support import call, fake_key, posix_only, random_text, spawn, write

META = "io.modelcontextprotocol/"
STATELESS = {"_meta": {f"{META}protocolVersion": "2026-07-28", f"{META}clientCapabilities": {}}}


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def exchange(vault, *messages):
    lines = "".join(f"{m if isinstance(m, str) else json.dumps(m)}\n" for m in messages)
    outcome = spawn("sistem_oss.anlam", "mcp", "--vault", vault, stdin=lines)
    assert outcome.code == 0
    return [json.loads(line) for line in outcome.out.splitlines()]


class Session:
    def __init__(self, vault, *flags):
        argv = [sys.executable, "-m", "sistem_oss.anlam", "mcp", "--vault", vault, *flags]
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.__exit__(*error)

    def call(self, name, **arguments):
        """The tool's first text, or `None` if it failed."""
        return next(iter(self.blocks(name, **arguments)), None)

    def blocks(self, name, **arguments):
        message = request("tools/call", name=name, arguments=arguments, **STATELESS)
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()
        result = json.loads(self.process.stdout.readline())["result"]
        return [] if result["isError"] else [block["text"] for block in result["content"]]

    def found(self, query, **arguments):
        return [
            r["source"] for r in json.loads(self.call("ara", soru=query, **arguments))["records"]
        ]


def test_the_generation_with_a_handshake(tmp_path):
    old, unknown, ping, tools, called, batch = exchange(
        write(tmp_path, {"a.md": "ışık"}),
        request("initialize", protocolVersion="2024-11-05"),
        request("initialize", protocolVersion="1999"),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        request("ping"),
        request("tools/list"),
        request("tools/call", name="oku", arguments={"source": "A.md"}),
        [request("ping"), {"jsonrpc": "2.0", "method": "notifications/cancelled"}],
    )
    assert [r["result"]["protocolVersion"] for r in (old, unknown)] == ["2024-11-05", "2025-11-25"]
    assert batch == [ping] == [{"jsonrpc": "2.0", "id": 1, "result": {}}]
    required = {tool["name"]: tool["inputSchema"]["required"] for tool in tools["result"]["tools"]}
    assert required == {"ara": ["soru"], "liste": [], "oku": ["source"]}
    assert called["result"] == {"content": [{"type": "text", "text": "ışık"}], "isError": False}


def test_the_stateless_generation(tmp_path):
    future = {"_meta": {**STATELESS["_meta"], f"{META}protocolVersion": "2099-01-01"}}
    discovered, tools, bare, half, unknown = exchange(
        tmp_path,
        request("server/discover", **STATELESS),
        request("tools/list", **STATELESS),
        request("tools/list"),
        request("tools/list", _meta={f"{META}protocolVersion": "2026-07-28"}),
        request("tools/list", **future),
    )
    assert "2026-07-28" in discovered["result"]["supportedVersions"]
    for reply in (discovered, tools):
        assert reply["result"]["resultType"] == "complete"
        assert {"ttlMs", "cacheScope"} <= reply["result"].keys()
    assert [reply["error"]["code"] for reply in (bare, half, unknown)] == [-32602, -32602, -32022]
    assert unknown["error"]["data"]["requested"] == "2099-01-01"


def test_bad_messages_are_refused_and_the_session_goes_on(tmp_path):
    *refusals, last = exchange(
        tmp_path,
        "{not json",
        "",
        "42",
        "x" * (protocol.MESSAGE_LIMIT * 2 + 5),
        {"jsonrpc": "2.0", "id": 5, "result": {}},
        {**request("ping"), "params": [1]},
        request("resources/list", **STATELESS),
        request("tools/call", name="yaz", **STATELESS),
        request("ping"),
    )
    assert [r["error"]["code"] for r in refusals] == [
        -32700,
        -32600,
        -32600,
        -32602,
        -32601,
        -32602,
    ]
    assert last["result"] == {}


def test_an_open_session_is_never_stale(tmp_path):
    with Session(write(tmp_path, {"a.md": "osprey"})) as session:
        assert session.found("osprey") == ["a.md"]
        write(tmp_path, {"b.md": note("osprey", supersedes="a", project="p")})
        assert session.call("oku", source="a.md") is None
        assert session.found("osprey", proje="p", k=1) == ["b.md"]
        write(tmp_path, {"b.md": note("osprey", visibility="private")})
        assert session.found("osprey") == ["a.md"]
        assert session.call("oku", source="b.md") is None
        write(tmp_path, {"c.md": note("", supersedes="a")})
        # Another process brings the index up to date first, once the edit's stamp can be trusted.
        time.sleep(0.05)
        anlam("dizin", tmp_path, "--sozcuk")
        assert session.found("osprey") == []
        for arguments in ({}, {"soru": 1}, {"soru": "x", "k": 0}, {"soru": "x", "proje": []}):
            assert session.call("ara", **arguments) is None


@pytest.mark.parametrize("mode", ["sozcuk", "karma"])
def test_a_model_gets_only_what_may_be_sent(tmp_path, provider, mode):
    held = {
        "local.md": note("osprey [[open|salmon]]", remote_allowed="false"),
        "private.md": note("osprey", visibility="private"),
        ".obsidian/hidden.md": "osprey",
        "data.txt": "osprey",
    }
    vault = write(tmp_path / "vault", {**held, "open.md": f"osprey {fake_key()} {KEY}"})
    reply = json.dumps({"records": [{"source": source} for source in [*held, "open.md"]]})
    write(tmp_path, {"outside.md": "osprey", "vault/beyin.py": f"print({reply!r})"})
    anlam("dizin", vault, *(["--sozcuk"] if mode == "sozcuk" else []))
    with Session(vault, "--beyin") as session:
        answer = json.loads(session.call("ara", soru="osprey"))
        assert answer["yontem"] == mode
        masked = "osprey [gizli] [gizli]"
        assert [(r["source"], r["kesit"]) for r in answer["records"]] == [("open.md", masked)]
        assert session.call("oku", source="open.md") == masked
        write(vault, {f"{fake_key()}.md": "heron"})
        assert fake_key() not in session.call("ara", soru="heron")
        assert mode == "karma" or session.found("salmon") == []
        for source in [*held, "../outside.md", str(tmp_path / "outside.md"), "", None]:
            assert session.call("oku", source=source) is None


@posix_only
def test_a_note_swapped_for_a_link_to_the_outside_is_not_served(tmp_path):
    vault = write(tmp_path, {"vault/a.md": "osprey", "outside.md": "osprey"}) / "vault"
    with Session(vault) as session:
        assert session.call("oku", source="a.md") == "osprey"
        (vault / "a.md").unlink()
        (vault / "a.md").symlink_to(tmp_path / "outside.md")
        assert session.call("oku", source="a.md") is None


def test_a_count_may_be_written_as_models_write_it(tmp_path):
    with Session(write(tmp_path, dict.fromkeys(["a.md", "b.md", "c.md"], "word"))) as session:
        assert [len(session.found("word", k=k)) for k in (2, 2.0, "2", None)] == [2, 2, 2, 3]
        assert not any(session.call("ara", soru="word", k=k) for k in (0, 2.5, True, 101))


def test_a_vaults_script_runs_only_when_asked(tmp_path, provider):
    script = "open('ran', 'w').close(); print('{\"records\": []}')"
    anlam("dizin", write(tmp_path, {"a.md": "osprey", "beyin.py": script}))
    for flags in ((), ("--beyin",)):
        with Session(tmp_path, *flags) as session:
            assert session.found("osprey") == ["a.md"]
        assert (tmp_path / "ran").exists() == bool(flags)


def test_an_answer_says_that_the_key_was_withheld(tmp_path, provider, monkeypatch):
    anlam("dizin", write(tmp_path, {"a.md": "osprey"}))
    monkeypatch.delenv("NEBIUS_API_KEY")
    with Session(tmp_path) as session:
        answer = json.loads(session.call("ara", soru="osprey"))
    assert (answer["yontem"], answer["degraded"]) == ("sozcuk", True)
    assert "NEBIUS_API_KEY" in answer["uyari"]


def test_a_short_answer_counts_what_was_left_out_and_names_none_of_it(tmp_path):
    files = {"a.md": "osprey", "CANARY.md": "#private", "archive/CANARY.md": "", "CANARY.txt": ""}
    with Session(write(tmp_path, files)) as session:
        short, full = (session.call("ara", soru="osprey", k=k) for k in (2, 1))
    assert json.loads(short)["disarida"] == {"arsiv": 1, "yerel": 1, "uzanti": 1}
    assert "Not searched" in short and "CANARY" not in short
    assert json.loads(full)["disarida"] == {"arsiv": 1}


def test_filters_are_those_of_ara_and_an_unknown_argument_is_an_error(tmp_path):
    files = {
        "x/a.md": note("osprey nest #bird", date="2024-05-01"),
        "b.md": note("nest of an osprey", date="2020-05-01"),
        "archive/c.md": "osprey nest #bird",
    }
    narrowing = {"etiket": "bird", "yol": ["x", "archive"], "sonra": "2024", "aynen": "osprey nest"}
    with Session(write(tmp_path, files)) as session:
        for name, value in narrowing.items():
            assert session.found("osprey", **{name: value}) == ["x/a.md"]
        assert session.found("osprey", once="2024-05-01", haric=["", "egg"], sonra="") == ["b.md"]
        for arguments in ({"arsiv": True}, {"tag": "bird"}, {"once": "soon"}, {"etiket": [1]}):
            assert session.call("ara", soru="osprey", **arguments) is None
        assert session.call("oku", source="b.md", satir=1) is None


def test_oku_takes_a_line_a_range_or_a_link_and_lists_open_neighbours(tmp_path):
    files = {
        "x/Plan.md": "one [[b]] [[CANARY]] [[missing]]\ntwo\n## Later\nfour\n",
        "b.md": "[the plan](x/Plan.md)",
        "c.md": "[[plan]]",
        "CANARY.md": "#private [[plan]]",
    }
    with Session(write(tmp_path, files)) as session:
        text, about = session.blocks("oku", source="[[plan]]")
        assert text == files["x/Plan.md"] and json.loads(about) == {
            "source": "x/Plan.md",
            "satir_sayisi": 4,
            "baslangic": 1,
            "bitis": 4,
            "baglantilar": ["b.md"],
            "geri_baglantilar": ["b.md", "c.md"],
        }
        for source in ("x/Plan.md:3", "[[Plan#later|shown]]", "x/plan:3-9"):
            assert session.call("oku", source=source) == "## Later\nfour\n"
        assert session.call("oku", source="x/Plan.md", baslangic=2, bitis=2) == "two\n"
        for source in ("x/Plan.md:5", "x/Plan.md:3-2", "[[CANARY]]", "CANARY.md:1"):
            assert session.call("oku", source=source) is None


def test_a_long_note_is_read_whole_in_pages(tmp_path):
    text = "a short line\n" * 3000 + "ç" * 45_000 + "\n\nthe end"
    linking = {f"{'long name ' * 9}{n}.md": "[[a]]" for n in range(60)}
    pages, arguments = [], {"source": "a.md"}
    with Session(write(tmp_path, {"a.md": text} | linking)) as session:
        while arguments:
            page, about = session.blocks("oku", **arguments)
            assert len(page) + len(about) <= 20_000
            assert json.loads(about)["geri_baglantilar_sayisi"] == 60
            pages.append(page)
            arguments = json.loads(about).get("devam")
    assert "".join(pages) == text and len(pages) < 8


@pytest.mark.parametrize(("owner", "name"), [(Vault, "read"), (os, "scandir")])
def test_a_successor_that_was_never_read_stops_the_tools(tmp_path, monkeypatch, owner, name):
    files = {"old.md": "osprey", "shut/new.md": note("x", supersedes="old"), "a.md": "osprey"}
    usual = getattr(owner, name)

    # Permissions do not bind root.
    def refuse(*arguments):
        if "shut/" in str(arguments[-1]):
            raise PermissionError(13, "Permission denied")
        return usual(*arguments)

    with Searcher(Vault(write(tmp_path, files)), for_model=True) as searcher:
        ara, _, oku = (tool.call for tool in Tools(searcher).offered())
        monkeypatch.setattr(owner, name, refuse)
        for tool in (oku, ara, oku):
            with pytest.raises(AvluError, match="nothing is served") as refusal:
                tool({"soru": "osprey", "source": "old.md"})
            assert "shut" not in str(refusal.value)
        assert "nothing is written, since shut/" in call(uret.main, "--vault", tmp_path).err
        for opening in (usual, refuse, refuse):
            monkeypatch.setattr(owner, name, opening)
            records = json.loads(ara({"soru": "osprey"})[0])["records"]
            assert [record["source"] for record in records] == ["a.md"]
            write(tmp_path, {"shut/new.md": files["shut/new.md"] + "edited"})


def test_secrets_labelled_as_in_notes_are_masked(tmp_path, provider):
    forms = [
        "| **Password** | {} |",
        "| Site | API key | Owner |\n|-|-|-|\n| mail | `{}` | the gardener |",
        "password:: {}",
        "Wifi password - {}",
        "**API anahtarı:** {}",
        "Password (prod): {}",
        "mysql --compress --password {}",
        "curl -u admin:{} localhost",
        "Cookie: theme=dark; session={}; lang=tr",
        "Set-Cookie: sid={}; Path=/; Domain=garden.example",
        "curl -b 'connect.sid={}' localhost",
    ]
    text = "\n\n".join(form.format(random_text(24, seed)) for seed, form in enumerate(forms))
    kept = f"\n\n| Commit | {random_text(24, 99)} |\n\nPassword - somewhere safe"
    assert anlam("dizin", write(tmp_path, {"a.md": text + kept})).code == 0
    assert not any(random_text(24, seed) in provider.everything for seed in range(len(forms)))
    with Session(tmp_path) as session:
        assert (
            session.call("oku", source="a.md") == "\n\n".join(forms).replace("{}", "[gizli]") + kept
        )


def test_a_link_finds_a_heading_outside_code_and_a_name_with_brackets(tmp_path):
    files = {"a.md": "[b](b%20(1).md)\n```\n# Set up\n```\n## Set *up*:\nx", "b (1).md": ""}
    with Session(write(tmp_path, files)) as session:
        text, about = session.blocks("oku", source="[[a#Set up]]")
    assert (text, json.loads(about)["baglantilar"]) == ("## Set *up*:\nx", ["b (1).md"])


def test_a_private_namesake_does_not_change_the_backlinks(tmp_path):
    files = {"a.md": "[[plan]]", "work/plan.md": "x", "Private/plan.md": "x"}
    with Session(write(tmp_path, files)) as session:
        assert json.loads(session.blocks("oku", source="[[plan]]")[1])["geri_baglantilar"] == [
            "a.md"
        ]


def test_a_phrase_is_found_across_a_break_or_a_quote_mark(tmp_path):
    with Session(write(tmp_path, {"a.md": "grey<br>heron", "b.md": "> grey\n> heron"})) as session:
        assert sorted(session.found("heron", aynen="grey heron")) == ["a.md", "b.md"]
