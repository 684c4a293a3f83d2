// The report of one test process: a JSON line for each test, and a last line if it got that far.
'use strict'
const fs = require('fs')
const path = require('path')

// Claims the run, so that a runner which a test starts does not report.
exports.start = () => {
  const name = `${process.pid}-${Math.random().toString(36).slice(2)}.events`
  const report = path.join(process.env.AKIS_JUNIT, name)
  delete process.env._AVLU_MODE
  process.env._AVLU_EVENTS = report
  fs.writeFileSync(report, '')
  return report
}

exports.write = (report, rows) =>
  fs.appendFileSync(report, rows.map((row) => JSON.stringify(row) + '\n').join(''))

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
