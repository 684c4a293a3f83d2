"""Picks the result of `sistem-puanla` that counts, and makes a new one for `--yenile`."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sistem_oss.kasa.vault import Vault
from sistem_oss.ortak import cli, results_folder
from sistem_oss.ortak.errors import AvluError
from sistem_oss.puan.collectors.base import Unmeasured, expired, is_recent
from sistem_oss.puan.workspace import Workspace
from sistem_oss.puanla.methods import selection
from sistem_oss.puanla.questions import question_set
from sistem_oss.puanla.questions.question_set import Question
from sistem_oss.puanla.results import result_file
from sistem_oss.puanla.results.result_file import Result

# Generated questions hold words of the notes, so they lie in the folder that git ignores.
_GENERATED = "sorular.jsonl"
_REFRESH = "Run sistem-puani --yenile."
_NAME_THE_QUESTIONS = (
    "Set sorular under [hafiza] in avlu.toml to your questions, and run sistem-puani --yenile."
)


class Memory:
    def __init__(self, workspace: Workspace, vault: str) -> None:
        self._workspace = workspace
        self._config = config = workspace.config
        self._vault = vault
        self._folder = config.path("hafiza.sonuclar") or result_file.default_folder(vault)
        self._named = config.path("hafiza.sorular")
        generated = os.path.join(results_folder.locate(workspace.root), _GENERATED)
        self._questions = self._named or generated

    def refresh(self) -> None:
        """Measure again. A vault with no questions gets some, and they are sorted into the sets."""
        from sistem_oss.puanla import ayir, measurement, uret

        is_new = not os.path.exists(self._questions)
        if is_new and self._has_unnamed_questions():
            cli.warn(f"--yenile does not know the memory questions. {_NAME_THE_QUESTIONS}")
            return
        vault = Vault(self._vault)
        if is_new:
            results_folder.prepare(self._workspace.root)
            rows = uret.write(vault, self._questions, start_in=question_set.CAPABILITY)
            cli.warn(f"wrote {len(rows)} questions about the vault to {self._questions}")
        method = selection.Method(
            self._config.settings.get("hafiza.yontem") or selection.default_name(vault),
            command=self._config.settings.get("hafiza.ara", ()),
            cwd=self._config.folder,
        )
        run = measurement.measure(measurement.Plan(vault, self._questions, method, self._folder))
        # This also finishes a first call that was interrupted.
        is_unsorted = all(q.generated and q.set == question_set.CAPABILITY for q in run.asked)
        if is_unsorted:
            ayir.sort(self._questions, [run.path])

    def evidence(self) -> tuple[Result, int]:
        """The result that counts, and how many of today's questions it did not ask."""
        exists = os.path.exists(self._questions)
        if self._named and not exists:
            raise Unmeasured(f"{self._named} does not exist", f"{_REFRESH[:-1]} to generate it.")
        asked = question_set.load(self._questions) if exists else None
        run = self._newest(asked)
        if run and is_recent(run.time.timestamp()):
            return run, len(asked) - len(run.outcomes) - run.skipped if asked else 0
        method = self._config.settings.get("hafiza.yontem")
        reason = "sistem-puanla has no complete result" + (f" for {method}" if method else "")
        reason += f" of {os.path.basename(self._questions)}" if asked else ""
        step = _NAME_THE_QUESTIONS if self._has_unnamed_questions() else _REFRESH
        raise Unmeasured(expired("the result", run.time) if run else reason, step)

    def _has_unnamed_questions(self) -> bool:
        """Whether the user measures with questions that `avlu.toml` does not name."""
        if self._named or os.path.exists(self._questions):
            return False
        # `git clean` may have taken the generated questions, and left their results.
        generated = os.path.realpath(self._questions)
        others = (run for run in self._runs(None) if run.questions_file != generated)
        return not os.path.isdir(self._vault) or any(others)

    def _newest(self, asked: Sequence[Question] | None) -> Result | None:
        named = self._config.settings.get("hafiza.yontem")
        # A trial of another method does not displace the one that `--yenile` measures.
        usual = named or (asked and self._default_method())
        newest = None
        for run in self._runs(asked):
            if named and run.method != named:
                continue
            newest = newest or run
            if not usual or not is_recent(run.time.timestamp()):
                break
            if run.method == usual:
                return run
        return newest

    def _default_method(self) -> str | None:
        try:
            return selection.default_name(Vault(self._vault))
        except AvluError:
            return None

    def _runs(self, asked: Sequence[Question] | None) -> Iterator[Result]:
        """Newest first. With `asked`, only those of that set, under the set's labels of today."""
        now = datetime.now(UTC)
        for run in result_file.newest_first(self._folder):
            if not run.complete or run.time > now:
                continue
            if asked is None:
                yield run
                continue
            answers = run.judged_by(asked)
            is_of_this_file = run.questions_file == os.path.realpath(self._questions)
            # A result that names another file, or none, counts if it asked all the same questions.
            if answers and (is_of_this_file or len(answers) + run.skipped >= len(asked)):
                outcomes = [
                    answers[q.id]._replace(set=q.set, graduated=q.graduated)
                    for q in asked
                    if q.id in answers
                ]
                yield run._replace(outcomes=outcomes)
