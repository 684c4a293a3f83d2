// The report of one test process: a JSON line for each test, and a last line if it got that far.
'use strict'
const fs = require('fs')
const path = require('path')
const only = require('./only.cjs')

// Claims the run, so that a runner which a test starts does not report.
exports.start = () => {
  const name = `${process.pid}-${Math.random().toString(36).slice(2)}.events`
  const report = path.join(process.env.AKIS_JUNIT, name)
  delete process.env._AVLU_MODE
  process.env._AVLU_EVENTS = report
  fs.writeFileSync(report, '')
  // Which tests run, and which skip, depends on what is installed in these.
  const folders = require('module')._nodeModulePaths(process.cwd()).filter(fs.existsSync)
  fs.appendFileSync(path.join(process.env.AKIS_JUNIT, 'node.packages'), `${folders.join('\n')}\n`)
  return report
}

// Some runners call a test skipped that was only not selected.
const isMeant = (row) => row.outcome !== 'skipped' || only.hasTitle([row.name])

exports.write = (report, rows) =>
  fs.appendFileSync(report, rows.filter(isMeant).map((row) => JSON.stringify(row) + '\n').join(''))

const text = (error) => String((error && error.message) || error || '').slice(0, 2000)

exports.test = (file, titles, outcome, error) => ({
  group: file || '',
  name: titles.filter(Boolean).join(' > '),
  outcome,
  message: text(error),
})

exports.wholeFile = (file, outcome, error) => ({
  ...exports.test(file, [file], outcome, error),
  whole_file: true,
})

exports.END = { end: true }

const listeners = []

// Tells how the process ended, after the runner's own listeners. `drained`: it ran out of work.
// A listener may return another exit code.
exports.atExit = (listener) => {
  if (listeners.push(listener) > 1) return
  const ending = { crash: null, drained: false }
  process.on('uncaughtExceptionMonitor', (error) => (ending.crash = ending.crash || error))
  process.on('beforeExit', () => (ending.drained = true))

  let otherCode
  const tell = (code) => {
    for (const each of listeners.splice(0)) {
      const answer = each({ ...ending, code })
      if (Number.isInteger(answer)) otherCode = answer
    }
    return otherCode
  }
  const { emit, reallyExit } = process
  process.emit = function (name, ...details) {
    const answer = emit.call(this, name, ...details)
    // A test may emit the event by hand.
    const isEnd = name === 'exit' && process._exiting
    if (isEnd && tell(process.exitCode ?? details[0]) !== undefined) process.exitCode = otherCode
    return answer
  }
  // A listener that exits by itself, as tape's does, never returns to `emit`.
  process.reallyExit = (code) =>
    reallyExit.call(process, process._exiting ? (tell(code) ?? code) : code)
}
