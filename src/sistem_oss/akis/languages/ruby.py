"""Ruby: the names of its tests and runner files."""

from sistem_oss.akis.languages.language import Language, Loading, is_snake_case_test
from sistem_oss.akis.languages.launcher import Launcher

_RAKEFILES = "Rakefile rakefile Rakefile.rb rakefile.rb"
_LAUNCHERS = {
    "ruby": [Launcher("script", valued="-I", inline="-e", file="-r")],
    "bundle": [Launcher(verb="exec")],
    "rake": [Launcher("task", file="-f --rakefile", mixed=True, task_files=_RAKEFILES)],
}


class _Loading(Loading):
    configuration_names = (
        *(".rspec", ".rspec-local"),
        *("spec_helper.rb", "rails_helper.rb", "test_helper.rb"),
    )
    loadable_endings = tuple(_RAKEFILES.split())


class Ruby(Language):
    suffixes = ("rb",)
    script_endings = (".rb",)
    launchers = _LAUNCHERS
    loading = _Loading()

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        return stem.endswith("_spec") or is_snake_case_test(stem)
