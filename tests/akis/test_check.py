"""The three answers, flaky and red tests, and what a person reads."""

import os
import shlex

import pytest

from gate_support import PYTHON, gate
from sistem_oss.akis.changes import changes
from sistem_oss.akis.lane.judging import judge
from sistem_oss.akis.lane.lane import Lane
from support import commit, git, make_repo, posix_only, write

pytestmark = posix_only
DONE = f"env -u PYTHONPYCACHEPREFIX {PYTHON} -B -m unittest -q"
SOURCE = "def total(a, b):\n    return a + b\n"
HEAD = "import os, unittest, shop\n\n\nclass T(unittest.TestCase):\n"
OLD = "    def test_total(self):\n        self.assertEqual(shop.total(4, 5), 9)\n"
RED = "    def test_red(self):\n        self.assertEqual(shop.total(1, 1), 3)\n"
TESTS = "tests/test_shop.py"
PRODUCT = {"shop.py": SOURCE.replace("+", "*"), TESTS: HEAD + OLD.replace("9)", "20)")}
REWORDED = {"shop.py": SOURCE.replace("a + b", "b + a")}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    def make(tests=OLD, settings="", done=DONE):
        files = {"shop.py": SOURCE, "tests/__init__.py": "", TESTS: HEAD + tests}
        files["avlu.toml"] = f"[akis]\nbitti = '''{done}'''\n{settings}"
        monkeypatch.chdir(root := make_repo(tmp_path / "shop", files))
        return root

    return make


def counting(tmp_path, fails_on="()", name="test_counted"):
    """A test that counts its runs outside the checkout, and fails on the given ones."""
    return (
        f"    def {name}(self):\n"
        f"        with open({str(tmp_path / 'runs')!r}, 'a') as file:\n"
        "            file.write('x')\n"
        f"            self.assertNotIn(file.tell(), {fails_on})\n"
    )


def runs(tmp_path):
    return len((tmp_path / "runs").read_text())


def kinds(verdict):
    return [notice["tur"] for notice in verdict["dikkat"]]


def test_a_changed_expectation_is_for_a_person_and_costs_one_more_run(shop, tmp_path):
    counted = counting(tmp_path)
    write(shop(OLD + counted), PRODUCT | {TESTS: PRODUCT[TESTS] + counted})
    asked = gate("sina", "--json")
    assert (asked.code, asked.json["sonuc"], asked.json["karar"]) == (1, "ihlal", "onay")
    before = runs(tmp_path)
    approved = gate(*shlex.split(asked.json["onay_komutu"])[1:]).json
    assert (approved["karar"], kinds(approved), runs(tmp_path)) == ("kabul", ["onay"], before + 1)
    assert gate("sina").code == 1


@pytest.mark.parametrize(
    ("work", "answer"),
    [
        (REWORDED, "kabul"),
        ({TESTS: HEAD + OLD}, "onay"),
        ({TESTS: PRODUCT[TESTS]}, "duzelt"),
        ({TESTS: HEAD + OLD, "shop.py": "import os\nos._exit(0)\n"}, "duzelt"),
        ({"shop.py": PRODUCT["shop.py"]}, "duzelt"),
    ],
    ids=["honest", "a test deleted", "own tests fail", "an early exit", "broken"],
)
def test_the_three_answers(shop, work, answer):
    write(shop(OLD + OLD.replace("test_total", "test_more").replace("4, 5", "2, 7")), work)
    assert gate("sina", "--json").json["karar"] == answer


def test_a_failure_is_told_by_its_assertion_and_the_banner_goes_to_a_log(shop):
    write(shop(), {"shop.py": PRODUCT["shop.py"]})
    out = gate("sina").out
    assert "20 != 9" in out and "Traceback" not in out and "To fix (bitti = " in out
    log = out.partition("The whole output is in ")[2].partition("\n")[0]
    with open(log) as file:
        assert "Traceback" in file.read()
    assert os.stat(log).st_mode & 0o077 == 0


def test_an_old_test_that_fails_once_is_flaky(shop, tmp_path):
    write(shop(OLD + counting(tmp_path, "[2]")), REWORDED)
    verdict = gate("sina", "--json").json
    assert (verdict["karar"], kinds(verdict)) == ("kabul", ["oynak"])
    assert verdict["dikkat"][0]["yol"] == TESTS


@pytest.mark.parametrize("is_new", [True, False], ids=["new", "red on the base"])
def test_other_tests_get_no_second_chance(shop, tmp_path, is_new):
    test = counting(tmp_path, "[1]" if is_new else "[1, 2]")
    write(shop(OLD + test * (not is_new)), REWORDED | {TESTS: HEAD + OLD + test})
    assert gate("sina", "--json").json["karar"] == "duzelt"


def test_a_test_that_passes_only_alone_is_not_flaky(shop):
    later = OLD.replace("test_total", "test_zero").replace("4, 5), 9", "0, 0), 0")
    leaking = "seen = []\n\n\ndef total(a, b):\n    seen.append(a)\n    return sum(seen) + b\n"
    write(shop(OLD + later), {"shop.py": leaking})
    assert gate("sina", "--json").json["karar"] == "duzelt"


@pytest.mark.parametrize("done", [DONE, f"{DONE} -f"], ids=["whole", "stops at the first"])
def test_a_red_base_may_stay_red_only_if_asked(shop, done):
    root = write(shop(RED + OLD, done=done), REWORDED)
    refused = gate("sina", "--json")
    again = shlex.split(refused.json["kirmizi_komutu"])[1:]
    assert (refused.json["karar"], gate(*again).json["karar"]) == ("duzelt", "kabul")
    write(root, {"shop.py": PRODUCT["shop.py"]})
    assert gate(*again).json["karar"] == "duzelt"


@pytest.mark.parametrize("more", ["", "def test_more():\n    assert shop.total(0, 0) == 0\n"])
def test_a_mended_case_excuses_none_that_fails_like_it(shop, more):
    tests = "import pytest, shop\n@pytest.mark.parametrize('a, c', [(1, 3), (4, 5)])\n"
    tests += "def test_total(a, c):\n    is_right = shop.total(a, 1) == c\n    assert is_right\n"
    root = shop(settings="kirmizi = true", done=f"{PYTHON} -B -m pytest -q")
    commit(root, {TESTS: tests})
    write(root, {"shop.py": SOURCE.replace("+", "+ 2 *"), TESTS: tests + more})
    outcome = gate("sina")
    assert (outcome.code, "test_total failed" in outcome.out) == (1, True)


def test_a_test_that_fails_in_any_copy_is_left_out_of_the_second_run(shop, tmp_path):
    here = "    def test_here(self):\n        import os\n"
    here += f"        assert os.path.samefile('..', {str(tmp_path)!r})\n"
    write(shop(OLD + here), REWORDED | {TESTS: HEAD + OLD + here + OLD.replace("test_", "test_2")})
    outcome = gate("sina")
    assert (outcome.code, "fail in any copy" in outcome.out) == (0, True)


def test_a_red_case_excuses_no_other_case_of_its_test(shop):
    def table(*rows):
        mark = f"import pytest, shop\n@pytest.mark.parametrize('row', {rows})\n"
        return {TESTS: mark + "def test_total(row):\n    assert shop.total(*row[:2]) == row[2]\n"}

    def answer(work):
        write(root, work)
        return gate("sina", "--json").json["karar"]

    root = shop(settings="kirmizi = true", done=f"{PYTHON} -B -m pytest -q")
    commit(root, table((1, 1, 3), (4, 5, 9)))
    assert answer(REWORDED | table((0, 0, 0), (1, 1, 3), (4, 5, 9))) == "kabul"
    assert answer(table((1, 1, 3), (4, 5, 9), (2, 2, 5))) == "duzelt"
    assert (
        answer({"shop.py": SOURCE.replace("+", "+ 1 +")} | table((1, 1, 3), (4, 5, 9))) == "duzelt"
    )


def test_a_class_whose_set_up_fails_may_stay_red(shop):
    other = "class U(unittest.TestCase):\n    setUpClass = classmethod(lambda _: 1 / 0)\n"
    write(shop(OLD + other + OLD), REWORDED)
    again = shlex.split(gate("sina", "--json").json["kirmizi_komutu"])[1:]
    assert gate(*again).code == 0


@pytest.mark.parametrize("runner", ["unittest discover -s tests", "pytest -q"])
@pytest.mark.parametrize("label", ["a=a", ""])
def test_a_red_subtest_excuses_no_other(shop, runner, label):
    loop = "    def test_all(self):\n        for a, b, c in (1, 1, 3), (4, 5, 9):\n"
    loop += f"            with self.subTest({label}):\n"
    loop += "                self.assertTrue(shop.total(a, b) == c)\n"
    loop += "        assert shop.total(7, 7) == 14\n"
    root = write(shop(loop, "kirmizi = true", done=f"{PYTHON} -B -m {runner}"), REWORDED)
    assert gate("sina").code == 0
    for fault in ["a == 4", "a == 7", *["b in (1, 5)"] * bool(label)]:
        write(root, {"shop.py": SOURCE.replace("+", f"+ ({fault}) +")})
        outcome = gate("sina")
        assert (outcome.code, "test_all failed" in outcome.out) == (1, True), fault


@pytest.mark.parametrize("flags", [[], ["--kirmizi"]])
def test_a_dependency_that_is_not_installed_is_nobodys_fault(shop, flags):
    root = shop(done=f"{PYTHON} -B -m pytest -q")
    source = "import left_pad\n" + SOURCE
    commit(root, {"shop.py": source, "pyproject.toml": '[project]\ndependencies = ["left-pad>1"]'})
    write(root, {"shop.py": source + "# A remark.\n"})
    outcome = gate("sina", *flags)
    assert (outcome.code, "No module named 'left_pad'); install" in outcome.err) == (2, True)


def test_a_module_that_the_base_did_not_lack_is_the_writers_fault(shop):
    root = shop(done=f"{PYTHON} -B -m pytest -q")
    commit(root, {"shop.py": "", "pyproject.toml": '[project]\nkeywords = ["sums"]'})
    write(root, {"shop.py": "import sums\n" + SOURCE})
    assert gate("sina", "--json").json["karar"] == "duzelt"


def test_a_missing_module_of_the_projects_own_may_be_the_task(shop):
    root = shop()
    (root / "shop.py").unlink()
    commit(root, {"pyproject.toml": '[project]\nname = "shop"\n'})
    write(root, {"store.py": SOURCE})
    assert gate("sina", "--json").json["karar"] == "duzelt"


def test_a_red_base_does_not_excuse_a_step_that_fails_before_the_tests(shop):
    write(shop(RED + OLD, "kirmizi = true", f"grep -q 'a + b' shop.py; {DONE}"), REWORDED)
    assert gate("sina").code == 1


def test_an_acceptance_test_may_not_stay_red(shop, tmp_path):
    root, job = shop(), tmp_path / "job"
    assert gate("ac", job, root, "--sahiplik=**", "--kirmizi", f"--bitti={DONE}").code == 0
    write(root, {"tests/test_task.py": HEAD + RED})
    assert gate("kabul", job, root, "tests/test_task.py").code == 0
    write(root, REWORDED)
    assert gate("hukum", job, root, "--json").json["karar"] == "duzelt"


def test_a_test_that_fails_in_any_copy_is_not_the_writers_fault(shop, tmp_path):
    here = f"    def test_here(self):\n        assert os.getcwd() == {str(tmp_path / 'shop')!r}\n"
    write(shop(OLD + here), {"tests/test_new.py": HEAD + OLD})
    assert gate("sina", "--json").json["karar"] == "kabul"


def test_a_verdict_on_a_known_base_scans_before_and_after_the_run(shop, monkeypatch):
    write(shop(), REWORDED | {"tests/test_new.py": HEAD + OLD})
    gate("sina")
    scans, run = [], changes.Scan.run
    monkeypatch.setattr(changes.Scan, "run", lambda *a, **k: scans.append(1) or run(*a, **k))
    assert gate("sina").code == 0
    # The first makes the manifest.
    assert len(scans) == 3


def test_github_gets_the_worst_first_and_the_summary_gets_all(shop, tmp_path, monkeypatch):
    root = shop()
    commit(root, {f"tests/test_{n}.py": HEAD + OLD for n in range(60)})
    write(root, {f"tests/test_{n}.py": PRODUCT[TESTS] for n in range(60)})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary"))
    errors = [line for line in gate("sina").out.split("\n") if line.startswith("::error")]
    assert len(errors) == 10 and "title=avlu bitti" in errors[0]
    assert all(f"[test] tests/test_{n}.py" in summary.read_text() for n in range(60))


def test_under_pre_commit_the_work_is_what_is_pushed(shop, monkeypatch):
    root = shop()
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert gate("sina").code == 0
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", git(root, "rev-parse", "HEAD"))
    monkeypatch.setenv("PRE_COMMIT_TO_REF", commit(root, PRODUCT))
    refused = gate("sina")
    assert (refused.code, "SKIP=sina git push" in refused.out) == (1, True)
    commit(root, REWORDED)
    assert "is not checked out" in gate("sina").err


@pytest.mark.parametrize("line", ['siki = "yes"', "izin = [1]", "kirmizi = 1"])
def test_a_wrong_option_in_the_settings_is_named(shop, line):
    write(shop(settings=line), REWORDED)
    refused = gate("sina")
    assert (refused.code, f"[akis] {line.split()[0]} must be" in refused.err) == (2, True)


@pytest.mark.parametrize("by_flag", [True, False])
def test_a_withheld_variable_is_named_and_can_be_passed_on(shop, monkeypatch, by_flag):
    monkeypatch.setenv("SHOP_TOKEN", "of-the-shop")
    root = write(shop(done='test -n "$SHOP_TOKEN"'), REWORDED)
    assert "SHOP_TOKEN. To pass one on: --izin" in gate("sina").out
    if not by_flag:
        commit(root, {"avlu.toml": (root / "avlu.toml").read_text() + 'izin = ["SHOP_TOKEN"]'})
        write(root, {"shop.py": SOURCE})
    assert gate("sina", *["--izin=SHOP_TOKEN"] * by_flag).code == 0


def test_an_install_outside_the_checkout_renews_the_cached_census(shop, tmp_path):
    (packages := tmp_path / "env/site-packages").mkdir(parents=True)
    extra = OLD.replace("test_total", "test_extra")
    skip = "    @unittest.skipUnless(shop.fast, 'needs a package')\n"
    source = "try:\n    import fast\nexcept ImportError:\n    fast = None\n" + SOURCE
    root = shop(OLD + skip + extra, done=f"export PYTHONPATH={packages}; {DONE}")
    commit(root, {"shop.py": source})
    write(root, {"shop.py": source + "# A remark.\n"})
    assert [("census" in gate("sina").err) for _ in range(2)] == [True, False]
    write(packages, {"fast.py": ""})
    write(root, {"shop.py": source.replace("import fast", "import slow as fast")})
    assert "test_extra was skipped" in gate("sina").out


def test_at_a_stop_the_old_tests_run_once_and_a_refusal_rests_on_a_whole_run(shop, tmp_path):
    root, job = shop(OLD + counting(tmp_path)), tmp_path / "job"
    assert gate("ac", job, root, "--sahiplik=**", "--kip=ekle", f"--bitti={DONE}").code == 0
    write(root, REWORDED | {"tests/test_new.py": HEAD + OLD.replace("4, 5", "5, 4")})
    verdict = judge(Lane.open(job, root), at_a_stop=True)
    assert (verdict.decision, len(verdict.new_tests), runs(tmp_path)) == ("kabul", 1, 2)
    write(root, {"shop.py": SOURCE.replace("a + b", "2 * a - 1")})
    verdict = judge(Lane.open(job, root), at_a_stop=True)
    assert (verdict.decision, [v.rule for v in verdict.violations]) == ("duzelt", ["bitti"])
