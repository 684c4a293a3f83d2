// A Playwright reporter. The projects in which a test runs, such as browsers, are its cases.
'use strict'
const events = require('./events.cjs')

// A worker is a process of its own, and a runner that a test starts there must not report.
delete process.env.PW_TEST_REPORTER

const outcomeOf = (test) => {
  if (test.expectedStatus !== 'passed' && test.ok()) return 'skipped'
  // A test that was meant to run and did not follows a failure, and is owed all the same.
  return ['expected', 'flaky'].includes(test.outcome()) ? 'passed' : 'failed'
}

module.exports = class {
  rows = []

  printsToStdio() {
    return false
  }

  onBegin(_config, suite) {
    this.suite = suite
  }

  onError(error) {
    const file = error.location?.file
    if (file) this.rows.push(events.wholeFile(file, 'failed', error))
  }

  onEnd({ status }) {
    const tests = this.suite?.allTests() ?? []
    for (const test of tests.filter((each) => each.results.length)) {
      let file = test.parent
      while (file.parent?.parent?.parent) file = file.parent
      const error = test.results.at(-1).error
      this.rows.push(events.test(file.location.file, test.titlePath().slice(3), outcomeOf(test), error))
    }
    // If one file does not load, no test runs.
    const isWhole = status === 'passed' || (status === 'failed' && tests.length)
    events.write(process.env._AVLU_EVENTS, isWhole ? [...this.rows, events.END] : this.rows)
  }
}
