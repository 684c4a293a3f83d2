// jest calls this with all results, once it has run to its end.
'use strict'
const events = require('./events.cjs')

module.exports = (results) => {
  const rows = []
  for (const file of results.testResults) {
    if (!file.testResults.length) {
      const outcome = file.failureMessage ? 'failed' : 'skipped'
      rows.push(events.wholeFile(file.testFilePath, outcome, file.testExecError))
    }
    for (const test of file.testResults) {
      const outcome = ['passed', 'failed'].includes(test.status) ? test.status : 'skipped'
      const titles = [...test.ancestorTitles, test.title]
      rows.push(events.test(file.testFilePath, titles, outcome, test.failureMessages[0]))
    }
  }
  const isWhole = !results.wasInterrupted && results.testResults.length >= results.numTotalTestSuites
  events.write(process.env._AVLU_EVENTS, isWhole ? [...rows, events.END] : rows)
  return results
}
