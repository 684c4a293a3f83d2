// tape's output does not tell a test's title from a comment, so this listens to its tests.
'use strict'
const Module = require('module')
const events = require('./events.cjs')

const listen = (Test, report) => {
  const rows = []
  const running = new Map()
  const paths = new WeakMap()
  const { run } = Test.prototype
  Test.prototype.run = function (...args) {
    // A test may run others in a harness of its own, and expect them to fail.
    if (running.size && !paths.has(this)) return run.apply(this, args)
    const titles = paths.get(this) || [this.name]
    let row = events.test('', titles, this._skip || this._todo || !this._cb ? 'skipped' : 'passed')
    running.set(this, titles)
    this.on('test', (child) => paths.set(child, [...titles, child.name]))
    this.on('result', (result) => {
      if (result.ok === false && !result.todo && row.outcome !== 'failed') {
        row = events.test('', titles, 'failed', result.name)
      }
    })
    this.once('end', () => running.delete(this) && rows.push(row))
    return run.apply(this, args)
  }
  events.atExit(({ crash, drained }) => {
    for (const titles of running.values()) {
      rows.push(events.test('', titles, 'failed', crash || 'did not end'))
    }
    const isWhole = !crash && (drained || !running.size)
    events.write(report, isWhole ? [...rows, events.END] : rows)
  })
}

// Any script may be a tape suite. It shows that by loading tape.
module.exports = (isCommand) => {
  const report = isCommand && events.start()
  const { load } = Module.prototype
  Module.prototype.load = function (file, ...more) {
    load.call(this, file, ...more)
    if (/[\\/]node_modules[\\/]tape[\\/]lib[\\/]test\.js$/.test(file)) {
      if (report || process.env._AVLU_MODE) listen(this.exports, report || events.start())
    }
  }
}
