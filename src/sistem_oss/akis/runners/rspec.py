"""RSpec. `veri/ruby_reporter/avlu_rspec.rb` is its reporter."""

import os
import shlex

from sistem_oss.akis.runners.run import Run
from sistem_oss.akis.runners.runner import Place, Runner, Suite
from sistem_oss.ortak.files import package_data


class RSpec(Runner):
    name = "rspec"
    language = "ruby"
    manifests = (".rspec", "Gemfile")
    programs = ("rspec",)

    def detect(self, place: Place) -> Suite | None:
        if not any(path.startswith("spec/") and path.endswith("_spec.rb") for path in place.tests):
            return None
        if place.has("Gemfile"):
            return Suite(place.folder, self.name, "bundle exec", "rspec")
        return Suite(place.folder, self.name, "rspec", "spec")

    def prepare(self, run: Run) -> None:
        """RSpec adds this `--require` to those of the command and of `.rspec`."""
        if not run.reports_itself:
            reporter = package_data(os.path.join("ruby_reporter", "avlu_rspec.rb"))
            run.extend("SPEC_OPTS", shlex.join(("--require", reporter)), " ", ["rspec"])
