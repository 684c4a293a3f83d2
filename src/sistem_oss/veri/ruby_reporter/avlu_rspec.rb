# Reports an RSpec run to avlu: a JSON line for each example, and a last one if it got that far.
require "json"

module AvluRSpec
  # The variable is taken away, so that an RSpec which a test starts does not report.
  MODE = ENV.delete("_AVLU_MODE")
  REPORT = File.join(ENV["AKIS_JUNIT"].to_s, "rspec-#{Process.pid}.events")

  def self.write(row)
    File.write(REPORT, "#{JSON.generate(row)}\n", mode: "a")
  end

  # A listener would make RSpec choose its formatters before the project has named them.
  module Reporter
    def example_finished(example)
      result = example.execution_result
      titles = example.example_group.parent_groups.reverse.map(&:description)
      # An example with no title of its own is named by its matcher, which holds changing values.
      title = example.metadata[:description_args].empty? ? "example" : example.description
      AvluRSpec.write(
        group: File.expand_path(example.metadata[:rerun_file_path]),
        name: [*titles, title].join(" > ").scrub,
        outcome: result.status == :pending ? "skipped" : result.status.to_s,
        message: result.exception.to_s.dup.force_encoding("UTF-8").scrub[0, 2000]
      )
      super
    end

    def notify_non_example_exception(exception, context)
      @avlu_is_broken = true
      message = exception.to_s.dup.force_encoding("UTF-8").scrub[0, 2000]
      AvluRSpec.write(group: "load", name: context, outcome: "failed", whole_file: true, message: message)
      super
    end

    def finish
      # RSpec also gets here when the code under test calls `exit`.
      AvluRSpec.write(end: true) unless $! || @avlu_is_broken || RSpec.world.wants_to_quit
      super
    end
  end

  module Runner
    def run_specs(groups)
      RSpec.configuration.force(fail_fast: false) if MODE == "census"
      code = super
      ENV["_AVLU_EXITS_ZERO"].to_s.empty? ? code : 0
    end
  end

  if MODE
    File.write(REPORT, "")
    folders = Gem.path.map { |path| File.join(path, "specifications") }.select { |path| Dir.exist?(path) }
    File.write(File.join(ENV["AKIS_JUNIT"], "ruby.packages"), folders.map { |path| "#{path}\n" }.join, mode: "a")
    RSpec::Core::Reporter.prepend(Reporter)
    RSpec::Core::Runner.prepend(Runner)
  end
end
