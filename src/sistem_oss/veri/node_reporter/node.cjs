// Node's own runner. A reporter flag would clash with the command's, so this listens in instead.
'use strict'
const events = require('./events.cjs')
const only = require('./only.cjs')

// Node takes no pattern for titles from the environment, so the other tests are emptied.
const select = (Test) => {
  const { run } = Test.prototype
  Test.prototype.run = function (...args) {
    const titles = []
    for (let test = this; test.parent; test = test.parent) titles.unshift(test.name)
    const isOther = titles.length && !only.hasTitle(titles) && !only.leadsToTitle(titles)
    if (isOther && this.constructor === Test) Object.assign(this, { fn() {}, skipped: true })
    return run.apply(this, args)
  }
}

module.exports = (script) => {
  const report = events.start()
  const titles = []
  let root = null
  let failed = false
  let finished = false

  const note = (data, passed) => {
    const error = data.details && data.details.error
    const isSuite = data.details && data.details.type === 'suite'
    const isSkipped = ['skip', 'todo'].some((key) => data[key] !== undefined && data[key] !== false)
    const outcome = isSkipped ? 'skipped' : passed ? 'passed' : 'failed'
    failed = failed || outcome === 'failed'
    const file = process.env.NODE_TEST_CONTEXT ? script : data.file || script
    const cause = (error && error.cause) || error
    if (!isSuite) {
      const path = [...titles.slice(0, data.nesting), data.name]
      events.write(report, [events.test(file, path, outcome, cause)])
    } else if (outcome === 'failed' && error.failureType !== 'subtestsFailed') {
      events.write(report, [events.wholeFile(file, 'failed', cause)])
    }
  }

  // Each test is an async resource. The first is the root, whose stream carries every result.
  const hook = require('async_hooks').createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Test') return
      if (!root) return void (root = resource)
      hook.disable()
      if (only.titles) select(root.constructor)
      root.reporter
        .on('test:start', (data) => (titles[data.nesting] = data.name))
        .on('test:pass', (data) => note(data, true))
        .on('test:fail', (data) => note(data, false))
        .on('test:plan', (data) => (finished = finished || data.nesting === 0))
    },
  })
  hook.enable()

  events.atExit(({ code, crash, drained }) => {
    const rows = []
    if (code && !failed) rows.push(events.wholeFile(script, 'failed', crash))
    else if (!titles.length && drained) rows.push(events.wholeFile(script, 'skipped'))
    if (finished || (!titles.length && (drained || crash))) rows.push(events.END)
    events.write(report, rows)
  })
}
