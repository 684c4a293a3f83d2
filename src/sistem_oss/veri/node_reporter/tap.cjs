// node-tap runs each file in a process of its own, which prints its results as TAP.
'use strict'
const events = require('./events.cjs')

const POINT = /^( *)(not )?ok \d+(?: - | |$)(.*?)(?: ?(?<!\\)# (time=|SKIP|TODO).*)?(?: \{)?$/i
// Checks outside any test have no names that last, so together they count as one test.
const LOOSE_CHECKS = '(top level)'

module.exports = (script) => {
  const report = events.start()
  const rows = []
  let loose = null
  let failedCheck = ''
  let endOfDetails = null
  let hasPlan = false

  const read = (line) => {
    if (endOfDetails !== null) return void (line === endOfDetails && (endOfDetails = null))
    if (/^ +---$/.test(line)) return void (endOfDetails = line.replace('---', '...'))
    hasPlan = hasPlan || /^1\.\.\d+/.test(line)
    const [isPoint, indent, failed, name, directive] = POINT.exec(line) || []
    if (!isPoint) return
    const outcome = /skip|todo/i.test(directive) ? 'skipped' : failed ? 'failed' : 'passed'
    if (directive) {
      rows.push(events.test(script, [name], outcome, outcome === 'failed' && failedCheck))
      if (!indent) failedCheck = ''
    } else if (indent) failedCheck = failedCheck || (failed && name)
    else if (!loose || failed) loose = events.test(script, [LOOSE_CHECKS], outcome, failed && name)
  }

  const { write } = process.stdout
  let rest = ''
  process.stdout.write = function (chunk, ...more) {
    const lines = (rest + chunk).split(/\r?\n/)
    rest = lines.pop()
    lines.forEach(read)
    return write.call(this, chunk, ...more)
  }

  events.atExit(({ code, crash, drained }) => {
    const isEmpty = !rows.length && !(loose && loose.outcome === 'passed')
    // tap tells of a file that does not load as of a check that failed.
    if (isEmpty && (code || loose)) {
      rows.push(events.wholeFile(script, 'failed', crash || (loose && loose.message)))
    } else if (isEmpty) rows.push(events.wholeFile(script, 'skipped'))
    else if (loose) rows.push(loose)
    const isWhole = hasPlan || (isEmpty && (drained || crash))
    events.write(report, isWhole ? [...rows, events.END] : rows)
  })
}
