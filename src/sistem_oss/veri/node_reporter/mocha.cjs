// mocha takes one reporter only, so this listens to its runner beside the project's own.
'use strict'
const fs = require('fs')
const path = require('path')
const events = require('./events.cjs')
const only = require('./only.cjs')

// Every file is loaded, since one may hold hooks for all.
const select = (suite) => {
  suite.tests = suite.tests.filter((test) => only.hasFile(test.file) && only.hasTitle(test.titlePath()))
  suite.suites.forEach(select)
}

module.exports = (folder) => {
  // Version 12 renamed the file.
  const places = ['mocha.cjs', 'mocha.js'].map((name) => path.join(folder, 'lib', name))
  const loaded = require(places.find((place) => fs.existsSync(place)))
  const { prototype } = loaded.Mocha || loaded
  const isCensus = process.env._AVLU_MODE === 'census'
  let report = null
  let isListening = false
  // mocha may start itself again with other Node flags, so only the one that loads tests reports.
  const start = () => (report = report || events.start())

  const { loadFilesAsync, run } = prototype
  prototype.loadFilesAsync = function (...args) {
    start()
    return loadFilesAsync.apply(this, args)
  }
  prototype.run = function (...args) {
    if (isListening) return run.apply(this, args)
    isListening = true
    start()
    select(this.suite)
    const bail = only.stopsAtFailure
    if (isCensus || bail) this.bail(bail).suite.eachTest((test) => test.parent.bail(bail))
    const runner = run.apply(this, args)
    const rows = []
    const seen = new Set()
    const note = (test, outcome, error) => {
      seen.add(test.fullTitle())
      rows.push(events.test(test.file, test.titlePath(), outcome, error))
    }
    runner.on('pass', (test) => note(test, 'passed'))
    runner.on('pending', (test) => note(test, 'skipped'))
    runner.on('fail', (test, error) => note(test, 'failed', error))
    runner.on('end', () => {
      // A failed hook leaves its tests out, but they are owed all the same.
      runner.suite.eachTest((test) => {
        const isChosen = runner._grep.test(test.fullTitle()) !== Boolean(runner._invert)
        if (runner.failures && !runner.suite.bail() && isChosen && !seen.has(test.fullTitle())) {
          note(test, test.isPending() ? 'skipped' : 'failed', 'did not run')
        }
      })
      events.write(report, [...rows, events.END])
    })
    return runner
  }
}
