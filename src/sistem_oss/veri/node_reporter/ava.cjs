// AVA takes no reporter, so this listens where it gathers the events of its workers.
'use strict'
const path = require('path')
const { pathToFileURL } = require('url')
const events = require('./events.cjs')

const FILE_FAULTS = ['uncaught-exception', 'worker-failed', 'missing-ava-import']

module.exports = async (folder) => {
  const report = events.start()
  const waiting = new Map()
  const reported = new Set()

  const note = ({ type, testFile, title, err, skip, todo, knownFailing }) => {
    const key = `${testFile}\0${title}`
    const write = (outcome) => {
      waiting.delete(key)
      events.write(report, [events.test(testFile, [title], outcome, err)])
    }
    if (type === 'selected-test') {
      reported.add(testFile)
      if (skip || todo) write('skipped')
      // A failed hook or a timeout leaves tests out, but they are owed all the same.
      else waiting.set(key, events.test(testFile, [title], 'failed', 'did not run'))
    } else if (type === 'test-passed') write(knownFailing ? 'skipped' : 'passed')
    else if (type === 'test-failed') write('failed')
    else if (FILE_FAULTS.includes(type) && !reported.has(testFile)) {
      reported.add(testFile)
      events.write(report, [events.wholeFile(testFile, 'failed', err)])
    }
  }
  events.atExit(({ drained }) => drained && events.write(report, [...waiting.values(), events.END]))

  const status = await import(pathToFileURL(path.join(folder, 'lib', 'run-status.js')))
  const { prototype } = status.default
  const { emitStateChange } = prototype
  prototype.emitStateChange = function (event) {
    note(event)
    return emitStateChange.call(this, event)
  }
}
