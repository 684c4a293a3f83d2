"""Ruby: the names of its tests and runner files."""

from sistem_oss.akis.ecosystems.ecosystem import Ecosystem, is_snake_case_test


class Ruby(Ecosystem):
    suffixes = ("rb",)
    configuration_names = (
        *(".rspec", ".rspec-local"),
        *("spec_helper.rb", "rails_helper.rb", "test_helper.rb"),
    )
    loadable_endings = ("Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb")

    def is_test_name(self, stem: str, suffix: str, path: str) -> bool:
        return stem.endswith("_spec") or is_snake_case_test(stem)
