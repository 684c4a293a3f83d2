// A vitest reporter. Version 3 added onTestRunEnd, and version 4 dropped onFinished.
'use strict'
const events = require('./events.cjs')
const only = require('./only.cjs')

const errorOf = (task) => task.result?.errors?.[0]

module.exports = class {
  onInit(vitest) {
    // Version 3 moved the listing of test files.
    const [owner, name] = vitest.specifications
      ? [vitest.specifications, 'getRelevantTestSpecifications']
      : [vitest, 'filterTestsBySource']
    const list = owner[name]
    if (!only.isPartial || !list) return
    owner[name] = async (...args) =>
      (await list.apply(owner, args)).filter((spec) => only.hasFile(spec.moduleId ?? spec[1]))
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task))
  }

  onFinished(files = []) {
    if (this.hasWritten) return
    this.hasWritten = true
    const rows = []
    const visit = (file, task, titles, inherited) => {
      const error = errorOf(task) || inherited
      if (task.tasks) {
        if (!task.tasks.length && errorOf(task)) {
          rows.push(events.wholeFile(file.filepath, 'failed', error))
        }
        for (const child of task.tasks) visit(file, child, [...titles, child.name], error)
        return
      }
      const state = task.result?.state
      if (!state && only.stopsAtFailure) return
      // A failed hook leaves its tests skipped, but they are owed all the same.
      const isRed = state === 'fail' || (state !== 'pass' && inherited && (state || task.mode === 'run'))
      const outcome = isRed ? 'failed' : state === 'pass' ? 'passed' : 'skipped'
      rows.push(events.test(file.filepath, titles, outcome, isRed && error))
    }
    for (const file of files) visit(file, file, [])
    events.write(process.env._AVLU_EVENTS, [...rows, events.END])
  }
}
