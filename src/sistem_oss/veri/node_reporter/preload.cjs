// Loaded into each Node process of a test run. It makes the test runner among them report.
'use strict'
// Deno and Bun read NODE_OPTIONS too, and Deno forbids a look at the environment.
if (globalThis.Deno || globalThis.Bun) return
if (process.env._AVLU_LINES_NODE) require('./lines.cjs')
const AVA = /([\\/]node_modules[\\/]ava)[\\/](entrypoints[\\/])?cli\.m?js$/
const mode = process.env._AVLU_MODE
if (mode && require('worker_threads').isMainThread) {
  const fs = require('fs')
  const path = require('path')
  const events = require('./events.cjs')
  const only = require('./only.cjs')
  // Some tests cannot reach the coverage that is asked of all.
  const hasNoFloor = process.env._AVLU_NO_FLOOR
  const isFile = fs.existsSync(process.argv[1] || '') && fs.statSync(process.argv[1]).isFile()
  const script = isFile ? fs.realpathSync(process.argv[1]) : ''
  const is = (pattern) => pattern.test(script.replace(/\\/g, '/'))
  const has = (pattern) => process.argv.slice(2).some((word) => pattern.test(word))
  const flags = process.execArgv.join(' ')
  const isTapCommand = is(/\/node_modules\/tap\/(bin|dist\/esm)\/run\.m?js$/)

  const addFlags = (added) => {
    const end = process.argv.indexOf('--')
    process.argv.splice(end < 0 ? process.argv.length : end, 0, ...added)
  }
  const dropFlags = (pattern) => (process.argv = process.argv.filter((word) => !pattern.test(word)))
  // A census must see every test, so no runner may stop at its first failure.
  const withoutBail = () => {
    process.argv = process.argv.filter(
      (word, n, all) =>
        !/^(-b|--bail(=.*)?)$/.test(word) && !(all[n - 1] === '--bail' && /^\d+$/.test(word)),
    )
    return ['--bail=0']
  }

  const byTitle = only.titles && !has(/^(-t|--test-?name)/i) ? [`-t=${only.titles}`] : []

  // On the base, or without the writer's tests, a package may have none yet.
  const mayHaveNone = process.env._AVLU_EXITS_ZERO || only.isPartial
  const mayBeEmpty = mayHaveNone && !has(/^--pass-?with/i) ? ['--passWithNoTests'] : []

  // A script would stop at a red run, and the tests after it must be counted too.
  if (process.env._AVLU_EXITS_ZERO && !process.env.NODE_TEST_CONTEXT) {
    const startsRunners = /--test( |$)/.test(flags) || isTapCommand
    events.atExit(() => (startsRunners || !process.env._AVLU_MODE ? 0 : null))
  }

  if (has(/^(-h|--help|--version|--listTests|--showConfig|--clearCache|--init)$/)) {
    // No tests are meant to run.
  } else if (is(/\/(jest|jest-cli)\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/)) {
    if (!has(/^--testResultsProcessor/)) {
      events.start()
      // jest reports nothing when it bails, so it may not in any run.
      const processor = `--testResultsProcessor=${path.join(__dirname, 'jest.cjs')}`
      addFlags([...withoutBail(), ...mayBeEmpty, ...byTitle, processor])
      if (only.isPartial && !has(/^--testSequencer/)) {
        addFlags([`--testSequencer=${path.join(__dirname, 'jest-order.cjs')}`])
      }
      if (hasNoFloor && !has(/^--coverageThreshold/)) addFlags(['--coverageThreshold={}'])
    }
  } else if (is(/\/vitest\/vitest\.mjs$/)) {
    if (!/^(list|bench|init)$/.test(process.argv[2] || '')) {
      events.start()
      const shown = has(/^--reporter/) ? [] : ['--reporter=default']
      if (mode === 'census') addFlags(withoutBail())
      else if (only.stopsAtFailure && !has(/^--bail/)) addFlags(['--bail=1'])
      if (hasNoFloor) {
        dropFlags(/^--coverage($|\.\S+=|=|\.enabled$)/)
        addFlags(['--coverage.enabled=false'])
      }
      // Before version 2.1, vitest waits for changes even where there is no terminal.
      if (!has(/^(--run|--watch.*|--no-watch|-w|run|watch|dev)$/)) addFlags(['--run'])
      // Vite may refuse to load a file from outside the project, so Node gets it by way of a URL.
      const file = require('url').pathToFileURL(path.join(__dirname, 'vitest.cjs'))
      const code = Buffer.from(`export { default } from "${file}"`).toString('base64')
      addFlags([...mayBeEmpty, ...byTitle, ...shown, `--reporter=data:text/javascript;base64,${code}`])
    }
  } else if (is(/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/)) {
    require('./mocha.cjs')(script.replace(/([\\/]mocha)[\\/](bin|lib[\\/]cli)[\\/][^\\/]+$/, '$1'))
  } else if (is(/\/(playwright|@playwright\/test)\/cli\.js$/)) {
    if (process.argv[2] === 'test' && !has(/^--(list|ui)$/)) {
      events.start()
      process.env.PW_TEST_REPORTER = path.join(__dirname, 'playwright.cjs')
      if (mode === 'census') {
        dropFlags(/^-x$/)
        addFlags(['--max-failures=0'])
      }
    }
  } else if (hasNoFloor && is(/\/(c8|nyc)\/bin\/\1\.js$/)) {
    if (process.argv[2] === 'check-coverage') process.exit(0)
    dropFlags(/^--(100|check-coverage(=.*)?)$/)
    process.argv.splice(process.argv[2] === 'report' ? 3 : 2, 0, '--check-coverage=false', '--100=false')
  } else if (process.env.NODE_TEST_CONTEXT && !only.hasFile(script)) {
    process.exit(0)
  } else if (process.env.NODE_TEST_CONTEXT || /test-isolation[= ]none/.test(flags)) {
    require('./node.cjs')(script)
  } else if (is(AVA)) {
    if (!/^(debug|reset-cache)$/.test(process.argv[2] || '')) {
      if (mode === 'census') addFlags(['--no-fail-fast'])
      require('./ava.cjs')(script.replace(AVA, '$1'))
    }
  } else if (process.env.TAP_CHILD_ID) {
    require('./tap.cjs')(script)
  } else if (is(/\/node_modules\/tape\/bin\/tape$/)) {
    require('./tape.cjs')(true)
  } else if (script && !/--test\b/.test(flags) && !is(/\/node_modules\//)) {
    const source = fs.readFileSync(script, 'utf8')
    if (/['"]node:test['"]/.test(source) && !/\brun\(/.test(source)) require('./node.cjs')(script)
    else if (/(from |require\()['"]tap['"]/.test(source)) require('./tap.cjs')(script)
    else require('./tape.cjs')(false)
  }
}
