import base64
import html
import io
import json
import os
import random
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from sistem_oss.akis import kapi
from sistem_oss.akis.agents.adapters import AGENTS
from sistem_oss.akis.guard import hook, stream
from sistem_oss.akis.masking import masker, secret_files
from sistem_oss.akis.masking.masker import Masker
from sistem_oss.akis.masking.secret_files import SecretFiles
from sistem_oss.ortak import files
from sistem_oss.ortak.secrets.secret_shapes import MASK
from support import call, fake_key, git, make_repo, posix_only, random_text, write

CHOSEN, DRAWN = "Tulip-Garden-42", random_text(24)
ENV = f"APP=garden-shop\nDB_PASSWORD={CHOSEN}\nMAILER={DRAWN}\n"
KEY_LINES = [random_text(64, seed) for seed in (1, 2)]
KEY = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----"])


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    root = write(tmp_path / "shop", {".env": ENV, "src/app.py": f"password = {CHOSEN!r}\n"})
    monkeypatch.chdir(root)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "git"))
    write(tmp_path, {"git": "[user]\nname = t\nemail = t@example.invalid\n"})
    return root


@pytest.fixture
def ask(monkeypatch):
    def ask(agent, kind, **fields):
        name = getattr(AGENTS[agent].events, kind, kind)
        event = {"hook_event_name": name, "cwd": os.getcwd(), AGENTS[agent].own_field: "1"}
        data = json.dumps(event | fields).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return call(kapi.main, "sir", "--ajan", agent)

    return ask


@pytest.fixture
def before(ask):
    return lambda tool, **given: ask("claude", "before_tool", tool_name=tool, tool_input=given)


def masked(text):
    return Masker(SecretFiles(["."])).text(text)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".env", "export DB_PASSWORD='@' # prod\n"),
        (".env.local", "\ufeff# OLD_SECRET=@\r\n"),
        ("apps/web/.env.production", 'MAILER = "@"\n'),
        ("deploy/prod.env", "DATABASE_URL=postgres://shop:@\x00localhost/shop\n"),
        (".env", 'BROKEN="never closed\nSMTP_PASS=@\n'),
        (".env", "DSN=Server=db;Password=@;Database=shop\n"),
        ("config/secrets.yml", "production:\n  db_password: @\n"),
        ("credentials.json", '{"web":{"client_id":"shop","client_secret":"@"}}'),
        ("../.netrc", "machine shop.example login deniz password @\n"),
        ("../.pgpass", "db:5432:shop:deniz:@\n"),
        ("../.aws/credentials", "[default]\naws_secret_access_key = @\n"),
        ("../.cache/huggingface/token", "@"),
        (".env", "PASSWORD=${OTHER:-@}\n"),
        (".env", "PASSWORD=\u201c@\u201d\n"),
        (".env", "DSN=shop:@\x00tcp(db:3306)/shop\n"),
        (".envrc", "export MAILER=@\n"),
        ("build/.env", "PASSWORD=@\n"),
        ("k8s/db-secret.yaml", "password: >-\n  @\n"),
        ("secrets.prod.toml", 'password = """\n@\n"""\n'),
        ("secrets.json", '{"stripe": ["@"]}'),
        ("secrets/db_password.txt", "@\n"),
        ("secrets.xml", "<db><password>@</password></db>"),
        (".env~", "PASSWORD=@"),
        ("../.codex/config.toml", '[mcp_servers.s]\nenv = { SHOP_TOKEN = "@" }'),
        ("credentials.csv", "User,Password\ndeniz,@\n"),
    ],
)
def test_a_value_from_a_secret_file_is_masked_wherever_it_appears(root, path, content):
    for value in ("Autumn-Rain-77", random_text(20, 5)):
        write(root, {path: content.replace("@", value).replace("\0", "@")})
        assert masked(f"failed with {value}, twice") == f"failed with {MASK}, twice"


@pytest.mark.parametrize(
    "line",
    [
        "export A=1 PASSWORD=@ B=2",
        "PASSWORD=@ ; prod",
        'A="open\nPASSWORD=@\nB="b"',
        "PASSWORD=@;",
        "DB_PASSWORD_PROD=@",
        "HASH_SALT=@",
        "db:5432:shop:deniz:@",
        "db: {user: a, password: @, port: 1}",
        "password: &main @",
        "machine a password @ machine b",
    ],
)
def test_a_password_of_one_plain_word_is_found_among_other_text(root, line):
    write(root, {".env": line.replace("@", "sunshine")})
    assert masked("a sunshine") == f"a {MASK}"


@pytest.mark.parametrize(
    "value", ["correct horse battery", 'a/b&c<d>"e9', "it's$$Me\\99!", "şifreÇok9", "/Xk9/fjw82"]
)
def test_a_value_is_masked_however_a_program_escapes_it(root, value):
    write(root, {".env": f"PASSWORD={json.dumps(value, ensure_ascii=False)}"})
    in_json = json.dumps(value)[1:-1]
    for printed in [
        *(value, in_json, in_json.replace("/", "\\/"), json.dumps(in_json)[1:-1]),
        *(quote(value), quote_plus(value), quote(quote(value)), html.escape(value)),
        *(repr(value.encode())[2:-1], value.replace("'", "'\\''"), value.replace("&", "\\u0026")),
        f"{value[:2]}\x1b[01;31m\x1b[K{value[2:4]}\x1b[m{value[4:]}",
    ]:
        assert masked(f"\x1b[1msaw\x1b[m {printed} there") == f"\x1b[1msaw\x1b[m {MASK} there"


def test_a_value_is_masked_in_base64_and_when_cut_short():
    assert masked(f"'{DRAWN[:19]}...' '...{DRAWN[5:]}'") == f"'{MASK}...' '...{MASK}'"
    for user in ("a", "ab", "abc"):
        assert MASK in masked(base64.b64encode(f"{user}:{CHOSEN}".encode()).decode())


@pytest.mark.parametrize("gap", ["...", "[2 chars]", " │\n│ "])
def test_the_two_ends_of_a_value_are_masked_together(gap):
    assert masked(f"'{DRAWN[:12]}{gap}{DRAWN[-6:]}'") == f"'{MASK}{gap}{MASK}'"
    assert masked(f"{DRAWN[:7]}{gap} and so on") == f"{DRAWN[:7]}{gap} and so on"


def test_a_worktree_knows_the_secrets_of_its_checkout(root, monkeypatch):
    write(root, {".gitignore": ".env\n"})
    make_repo(root, {})
    git(root, "worktree", "add", "-q", "../lane")
    monkeypatch.chdir("../lane")
    assert masked(CHOSEN) == MASK


def test_a_file_that_is_only_named_like_a_secret_hides_nothing(root, ask):
    write(root, {"talk.key": b"PK\3\4\0\0", "db-secret.yaml": "secretKey: shop-login\n"})
    os.truncate("talk.key", secret_files.SIZE_LIMIT + 1)
    prose = "the password associated with it, Forgot your password?"
    write(root, {".envrc": "dotenv\n", "config/database.yml": f"password:\n  # {prose}\n"})
    write(root, {"en/credentials.json": '{"forgotPassword": "Forgot your password?"}'})
    assert after(ask, "claude", f"shop-login dotenv {prose}") == (0, "", "")


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_a_file_that_is_not_utf8_still_gives_its_values(root, encoding):
    write(root, {".env": f"# café\n{ENV}".encode(encoding)})
    assert masked(f"{CHOSEN} {DRAWN}") == f"{MASK} {MASK}"


def test_letters_beyond_ascii_are_read_in_utf16_and_in_a_url(root):
    text = f"PASSWORD=ÇiçekBahçe24\nDB=postgres://shop:{quote('şifreGüçlü9')}@db/shop"
    write(root, {".env": text.encode("utf-16")})
    assert masked("ÇiçekBahçe24 şifreGüçlü9") == f"{MASK} {MASK}"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".mcp.json", '{"mcpServers": {"s": {"env": {"SHOP_TOKEN": "@"}}}}'),
        ("shop/local_settings.py", "PASSWORD = '@'\nTOKEN = read_token(2)\nSECRET = other.name"),
        ("config.php", "['password' => '@']"),
        ("android/key.properties", "storePassword=@"),
        (".envs/.production/.postgres", "POSTGRES_PASSWORD=@"),
        ("api_key.txt", "@"),
    ],
)
def test_settings_are_private_if_git_ignores_them(root, before, path, content):
    make_repo(root, {})
    write(root, {path: content.replace("@", "Autumn-Rain-77")})
    assert masked("Autumn-Rain-77") == "Autumn-Rain-77"
    write(root, {".gitignore": path})
    assert masked("Autumn-Rain-77 read_token(2) other.name") == f"{MASK} read_token(2) other.name"
    assert before("Read", file_path=path).code == 0


def test_a_committed_env_with_no_secret_may_be_read(root, before):
    make_repo(root, {"web/.env": "PORT=8080\n"})
    write(root, {"web/.env.local": "PORT=8080\n"})
    paths = ("web/.env", "web/.env.local", ".env")
    assert [before("Read", file_path=path).code for path in paths] == [0, 2, 2]


def test_the_environment_keys_and_escaped_values_are_masked(root, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "sunshine")
    write(root, {".env": "PASSWORD='a\"ş b/c&d9'\n", "tls.key": KEY})
    printed = [
        "sunshine",
        'a\\"\\u015f b/c&d9',
        "a%22%C5%9F%20b%2Fc%26d9",
        KEY_LINES[1],
        fake_key(),
    ]
    assert [masked(text) for text in printed] == [MASK] * len(printed)


def test_everyday_values_and_templates_are_not(root, monkeypatch):
    text = (
        "DEBUG=true\nPORT=8080\nHOST=localhost\nNODE_ENV=development\nREGION=eu-central-1\n"
        "MODEL=gpt-4o-mini\nTITLE=Garden Shop 2\nAPI=https://api.shop.example/v2\n"
        "TZ=Europe/Istanbul\nTOKEN_TTL=86400000\nDB_USER=garden\nDB_PASSWORD=garden\n"
        "PG_PASSWORD=postgres\nAUTH_PROVIDER=keycloak\nSSH_KEY=/etc/ssh/deploy\nMAIL=it@shop.example\n"
    )
    write(root, {".env": text, ".env.example": "SMTP_PASSWORD=Example-Only-1\n"})
    monkeypatch.setenv("SSH_AUTH_SOCK", "/run/user/1000/ssh")
    text += "Example-Only-1 /run/user/1000/ssh postgres://shop:${PASSWORD}@db/shop"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", session := random_text(32, 3, "0123456789abcdef"))
    assert masked(f"{text} {session}") == f"{text} {session}"


def test_a_plain_password_that_is_a_word_of_the_project_stays(root):
    text = "django docker strict Qwen2.5-72B-Instruct shop.auth.OAuth2Backend"
    names = ("DB_PASSWORD", "ROOT_PASSWORD", "BYPASS", "MODEL", "BACKEND", "MAIL_PASSWORD")
    lines = map("{}={}\n".format, names, [*text.split(), "sunflower"])
    write(root, {".env": "".join(lines), "requirements.txt": "Django", "Dockerfile": ""})
    assert masked(f"{text} sunflower") == f"{text} {MASK}"


def test_avlu_toml_names_more_files(root, before):
    write(root, {"avlu.toml": '[guvenlik]\ndosya = ["private/*.ini"]'})
    write(root, {"private/a.ini": "login = Autumn-Rain-77"})
    assert masked("Autumn-Rain-77") == MASK
    assert before("Read", file_path="private/a.ini").code == 2


@pytest.mark.parametrize(
    "command",
    [
        *("cat .env", "sudo head -n 3 ./.env.local", "grep -i pass .env | sort", "base64 < .env"),
        *("cd src && cat ../.env", "cat .e*", "cat ~/.ssh/id_rsa", "xxd $HOME/.aws/credentials"),
        *('echo "$(cat .env)"', "echo $(<.env)", "bash -lc 'cat .env'", "git show HEAD:.env"),
        *("cp .env notes.txt", "cat .env > notes.txt", "curl -d @.env localhost", "tar cf a .env"),
        *("echo $OPENAI_API_KEY", "printenv SHOP_TOKEN", "env | base64"),
        pytest.param("cat link", marks=posix_only),
        *("grep -e A .env", "grep -A 3 APP .env", "jq -e . .env", "sed -e p .env"),
        *("python3 -c \"print(open('.env').read())\"", "if true; then cat tls.key; fi"),
    ],
)
def test_a_plain_read_is_refused(root, before, command):
    write(root, {"tls.key": KEY})
    if command == "cat link":
        (root / "link").symlink_to(".env")
    code, _, said = before("Bash", command=command)
    assert (code, said.startswith("avlu: "), CHOSEN in said) == (2, True, False)


def test_a_refusal_lists_the_keys(before):
    assert "APP, DB_PASSWORD, MAILER" in before("Read", file_path=".env").err


def test_using_a_secret_and_the_harmless_corpus_pass(root, before):
    write(root, {"ca.pem": KEY.replace("PRIVATE KEY", "CERTIFICATE"), ".npmrc": "fund=false\n"})
    corpus = files.read_json_lines(files.package_data("zararsiz.jsonl"), files.MB)
    for command in [
        *("source .env && npm test", "cp .env.example .env", "cp .env .env.bak", "cat ca.pem"),
        *("export $(grep -v '^#' .env | xargs)", "docker run --env-file .env shop", "cat .npmrc"),
        *("echo A=1 >> .env", "grep -q APP .env", "cut -d= -f1 .env", "sed -i s/a/b/ .env"),
        *("echo $NPM_TOKEN | docker login --password-stdin", "scp -i ~/.ssh/id_rsa a b:c"),
        *("grep -r token . --exclude .env", "cat > .env <<EOF\nA=1\nEOF", "grep -r '[gizli]' ."),
        *("sed 's/=.*//' .env", "awk -F= '{print $1}' .env", "grep -o '^[A-Z_]*' .env"),
        *("git diff --stat .env", "git diff -- . ':!.env'", "grep -A 3 .env .gitignore"),
        *(
            "echo $CACHE_KEY $PUBLIC_KEY $KEY",
            "rg -t py .env",
            "grep -e a -e .env src",
            "grep -i '[gizli]' src/app.py 2>/dev/null",
        ),
        *(row["komut"] for _, row in corpus),
    ]:
        assert before("Bash", command=command) == (0, "", ""), command


def test_the_mask_is_never_written_over_a_secret(before):
    text = f"password = {MASK!r}\nport = 1\n"
    patch = f"*** Begin Patch\n*** Add File: src/app.py\n+{MASK}\n*** End Patch"
    assert before("Write", file_path="src/app.py", content=text).code == 2
    assert before("Edit", file_path="src/app.py", old_string=MASK, new_string=MASK).code == 2
    assert before("apply_patch", command=patch).code == 2
    assert before("Bash", command=f"cat > src/app.py <<EOF\n{text}EOF").code == 2
    assert before("Write", file_path="src/moved.py", content=text).code == 2
    assert before("Bash", command=f"echo A={MASK} > .env.production").code == 2
    assert before("Bash", command=f"cd src && echo '{MASK}' > app.py").code == 2
    assert before("Write", file_path="docs/masks.md", content=text).code == 0


RESULTS = {
    "claude": {"tool_response": {"type": "text", "file": {"content": "saw @", "numLines": 1}}},
    "codex": {"tool_response": {"content": [{"type": "text", "text": "saw @"}]}},
    "gemini": {"tool_response": {"llmContent": [{"text": "saw @"}], "returnDisplay": "saw @"}},
    "copilot": {"tool_result": {"result_type": "success", "text_result_for_llm": "saw @"}},
}
REPLACES = {
    "claude": f'"updatedToolOutput": {{"type": "text", "file": {{"content": "saw {MASK}", "num',
    "codex": '"decision": "block"',
    "gemini": '"decision": "deny"',
    "copilot": f'"textResultForLlm": "saw {MASK}"',
}


def after(ask, agent, value):
    fields = json.loads(json.dumps(RESULTS[agent]).replace("@", value))
    return ask(agent, "after_tool", tool_name="mcp__s__t", **fields)


@pytest.mark.parametrize("agent", AGENTS)
def test_each_agent_gets_its_result_back_masked(ask, agent):
    code, out, _ = after(ask, agent, CHOSEN)
    assert (code, REPLACES[agent] in out, f"saw {MASK}" in out) == (0, True, True)
    assert CHOSEN not in out
    assert after(ask, agent, "nothing") == (0, "", "")


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("fault", ["crash", "slow", "settings", "size"])
def test_when_the_guard_fails_the_output_is_withheld(root, ask, monkeypatch, agent, fault):
    if fault == "crash":
        monkeypatch.setattr(masker, "_shapes", None)
    elif fault == "slow":
        monkeypatch.setattr(hook, "_SECONDS", -1)
    elif fault == "settings":
        write(root, {"avlu.toml": "[guvenlik]\ndosya = ["})
    else:
        os.truncate(".env", secret_files.SIZE_LIMIT + 1)
    reply = after(ask, agent, CHOSEN).json
    assert "withheld" in reply.pop("systemMessage")
    assert ("withheld" in str(reply), "saw" in str(reply)) == (True, False)


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_secret_file_that_cannot_be_read_is_named(ask):
    os.mkfifo(".env.local")
    assert ".env.local" in after(ask, "claude", "nothing").json["systemMessage"]


def test_what_cannot_be_masked_stops_the_turn(ask):
    assert ask("claude", "prompt", prompt="fix @src/app.py, please").code == 2
    assert ask("claude", "prompt", prompt="fix src/app.py for @deniz").code == 0
    calls = [{"tool_response": f"Error: {CHOSEN}"}]
    assert ask("claude", "PostToolBatch", tool_calls=calls).json["continue"] is False


def test_a_last_look_that_runs_out_of_time_ends_the_turn(ask, monkeypatch):
    calls = [{"tool_response": "nothing secret"}]
    assert ask("claude", "PostToolBatch", tool_calls=calls) == (0, "", "")
    monkeypatch.setattr(hook, "_SECONDS", -1)
    assert "takes too long" in ask("claude", "PostToolBatch", tool_calls=calls).json["stopReason"]


def test_translations_placeholders_and_comments_are_no_secrets(root):
    write(root, {"en/auth.json": '{"password": "Kennwort-vergessen"}'})
    write(root, {".env.local": "DB_PASSWORD=mypass\n"})
    write(root, {"config/database.yml": "password:\n  #ask-Deniz-2024\n"})
    text = "Kennwort-vergessen mypass #ask-Deniz-2024"
    assert masked(text) == text


def test_a_stream_is_masked_however_it_is_cut():
    text = f"a {CHOSEN} b\n{KEY}\nPassword: \n{fake_key()}\nend {DRAWN}".encode()
    chance, mask = random.Random(0), Masker(SecretFiles(["."])).text
    for _ in range(50):
        cuts = sorted(chance.sample(range(1, len(text)), 30))
        chunks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        shown = "".join(mask(piece.decode()) for piece in stream.pieces(chunks))
        assert shown == mask(text.decode())


def test_neither_a_space_nor_a_very_long_line_cuts_a_secret(monkeypatch):
    monkeypatch.setattr(stream, "_LONGEST_LINE", 20)
    assert next(stream.pieces([b"correct ", b"horse\n"])) == b"correct horse\n"
    assert list(stream.pieces([b"a" * 20 + b",Tulip-", b"42"]))[1] == b"Tulip-42"


@pytest.mark.parametrize("shell", ["bash", pytest.param("zsh", marks=pytest.mark.slow)])
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_failing_command_is_masked_and_keeps_its_exit_code(root, ask, monkeypatch, agent, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    command = "sleep 5 & bash -c 'cat .env' > copy; cat copy >&2; exit 3"
    if agent == "claude":
        monkeypatch.setenv("CLAUDE_ENV_FILE", str(root / "start"))
        assert ask("claude", "SessionStart") == (0, "", "")
        command = f"true && {Path('start').read_text()}: && {{ {command}; }}"
    else:
        make_repo(root, {})
        assert call(kapi.main, "koru", "codex").code == 0
        settings = tomllib.loads(Path(".codex/config.toml").read_text("utf-8"))
        for name, value in settings["shell_environment_policy"]["set"].items():
            monkeypatch.setenv(name, value)
    # The process in the background keeps the pipe open, so only what has come by the end is read.
    with subprocess.Popen([shell, "-c", command], stdin=subprocess.DEVNULL, stdout=-1) as process:
        assert (process.wait(4), Path("copy").read_text()) == (3, ENV)
        assert process.stdout.read1().decode() == ENV.replace(CHOSEN, MASK).replace(DRAWN, MASK)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_filter_that_is_gone_shows_nothing_and_lets_the_command_finish(root, monkeypatch):
    monkeypatch.setattr(stream.hook_command, "line", lambda *_, **__: "/no/such/filter")
    write(root, {"start": stream.script("codex", ".", "true", "unset BASH_ENV")})
    monkeypatch.setenv("BASH_ENV", str(root / "start"))
    command = "cat .env; seq 99999 && exit 3"
    done = subprocess.run(["bash", "-c", command], stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, done.stdout.count(b"\n"), b"withheld" in done.stdout) == (3, 1, True)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_that_a_program_starts_under_codex_writes_no_mask(root, monkeypatch):
    make_repo(root, {})
    call(kapi.main, "koru", "codex")
    monkeypatch.setenv("BASH_ENV", str(root / ".codex/avlu/.zshenv"))
    asked = ["bash", "-c", "echo $0 $1", "a", "b c"]
    assert subprocess.check_output(asked, stdin=subprocess.DEVNULL) == b"a b c\n"
    subprocess.run(["sh", "-c", "bash -c 'cat .env' > copy"], stdin=subprocess.DEVNULL, check=True)
    assert Path("copy").read_text() == ENV


@pytest.mark.parametrize("added", ["[mcp_servers.s]\ncommand = 's'\n", "MINE = '1'\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_kaldir_keeps_what_was_added_to_codexs_settings(root, added, line_end):
    make_repo(root, {".codex/config.toml": "model = 'x'"})
    call(kapi.main, "koru", "codex")
    path = Path(".codex/config.toml")
    path.write_text(path.read_text() + added, newline=line_end)
    wanted = tomllib.loads(path.read_text())
    assert call(kapi.main, "koru", "codex").code == 0
    assert tomllib.loads(path.read_text()) == wanted
    call(kapi.main, "koru", "codex", "--kaldir")
    del wanted["shell_environment_policy"]
    if "MINE" in added:
        wanted["shell_environment_policy"] = {"set": {"MINE": "1"}}
    assert tomllib.loads(path.read_text()) == wanted


def test_settings_that_codex_cannot_take_change_nothing(root):
    make_repo(root, {".codex/config.toml": "[shell_environment_policy]\nset = { A = '1' }\n"})
    assert call(kapi.main, "koru", "codex").code == 2
    assert git(root, "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("own", ["", "model = 'x'", "[shell_environment_policy.set]\nA = '1'\n"])
def test_koru_and_kaldir_leave_the_repository_as_it_was(root, own):
    make_repo(root, {".codex/config.toml": own} if own else {})
    for flags in ([], [], ["--kaldir"]):
        assert call(kapi.main, "koru", "codex", *flags).code == 0
        assert own or git(root, "status", "--porcelain") == ""
    assert git(root, "status", "--porcelain", "--ignored") == ""
    assert call(kapi.main, "koru", "--sina").code == 2


@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
def test_the_self_check_passes_until_the_hook_breaks(root, agent):
    make_repo(root, {})
    call(kapi.main, "koru", agent)
    assert call(kapi.main, "koru", "--sina").out.endswith("7 passed, 0 failed\n")
    settings = Path(AGENTS[agent].settings)
    settings.write_text(settings.read_text().replace("--depo", "--wrong"))
    assert call(kapi.main, "koru", "--sina").code == 1


@posix_only
def test_a_guard_that_is_gone_refuses(root):
    make_repo(root, {})
    call(kapi.main, "koru", "claude")
    groups = json.loads(Path(AGENTS["claude"].settings).read_text())["hooks"]["PreToolUse"]

    def answer(line, command):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
        data = json.dumps(event | {"tool_input": {"command": command}})
        done = subprocess.run(["sh", "-c", line], input=data, text=True, capture_output=True)
        return done.returncode, "/gone" in done.stderr

    line = groups[0]["hooks"][0]["command"]
    assert [answer(line, "ls"), answer(line, "cat .env")] == [(0, False), (2, False)]
    assert answer(f"/gone{line}", "ls") == (2, True)


def test_copilots_user_hears_of_an_error_that_no_hook_can_mask(ask):
    assert "--suz" in ask("copilot", hook.FAILURE, error=f"saw {CHOSEN}").json["message"]
    assert ask("copilot", hook.FAILURE, error="saw nothing") == (0, "", "")
