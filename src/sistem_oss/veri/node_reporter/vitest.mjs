// A vitest reporter. Version 3 added onTestRunEnd, and version 4 dropped onFinished.
import { createRequire } from 'node:module'

const errorOf = (task) => task.result?.errors?.[0]

export default class {
  onTestRunEnd(modules) {
    this.onFinished(modules.map((module) => module.task))
  }

  onFinished(files = []) {
    if (this.hasWritten) return
    this.hasWritten = true
    const events = createRequire(process.env._AVLU_NODE_PRELOAD)('./events.cjs')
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
      // A failed hook leaves its tests skipped, but they are owed all the same.
      const isRed = state === 'fail' || (state !== 'pass' && inherited && (state || task.mode === 'run'))
      const outcome = isRed ? 'failed' : state === 'pass' ? 'passed' : 'skipped'
      rows.push(events.test(file.filepath, titles, outcome, isRed && error))
    }
    for (const file of files) visit(file, file, [])
    events.write(process.env._AVLU_EVENTS, [...rows, events.END])
  }
}
