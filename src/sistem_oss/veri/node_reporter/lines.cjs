// Notes which parts of the changed files run, by V8's own coverage. No code is rewritten.
'use strict'
const fs = require('fs')
const path = require('path')
const vm = require('vm')
const Module = require('module')
const childProcess = require('child_process')
const threads = require('worker_threads')
const { fileURLToPath } = require('url')

// Tests may replace these.
const { existsSync, readFileSync, appendFileSync, readdirSync, writeFileSync, unlinkSync } = fs
const { parse, stringify } = JSON
const { uptime, memoryUsage } = process

const folder = process.env._AVLU_LINES_NODE
// c8 and Node's own runner count through this variable.
const theirFolder = process.env.NODE_V8_COVERAGE
const report = path.join(folder, `${process.pid}-${Math.random().toString(36).slice(2)}`)
// Coverage slows all code, so these wait until they compile a file that matters. They load none
// as a native ES module, which nothing could see in time.
const WAITS =
  /[\\/](npm|npx|yarn|pnpm|corepack|tsc|tsd|eslint|prettier|xo|standard|c8|nyc|jest|processChild|threadChild|vitest)(-cli)?(\.[cm]?js)?$/
const RUNS_ELSEWHERE =
  /^(google-)?(chrom|headless.shell|msedge|firefox|pw_run|electron|workerd|bun$|deno$)/i
const WRAPPER_LENGTH = 100
const KEPT_BYTES = 200e6
// To read the counters is slow, so jest's test files run this many times as long in between.
const PATIENCE = 40

let plan, inspector
let session = null
let stops = 0
let heapAtStart = 0
let nextReading = 0
// jest's test files since the last reading.
const unread = []
// V8 has one set of counters, and reading them resets them. So they are left to the project's tool.
let isTheirs = false
const compiled = new Map()

const read = (file) => {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}

const quietly = (action) => {
  try {
    action()
  } catch {
    // The mark of an unfinished report stays, and no line is called unrun.
  }
}

// The listener gets the list of arguments, and may change it.
const before = (owner, name, listener) => {
  if (!owner[name]) return
  const told = (args, self) => (quietly(() => listener(args, self)), args)
  owner[name] = new Proxy(owner[name], {
    apply: (real, self, args) => Reflect.apply(real, self, told(args, self)),
    construct: (real, args, type) => Reflect.construct(real, told(args), type),
  })
}

const fileOf = (url) => (url.startsWith('file:') ? fileURLToPath(url) : url.replace(/\?.*/, ''))
const isOwn = (file) =>
  file.startsWith(plan.root) && !/[\\/]node_modules[\\/]/.test(file.slice(plan.root.length - 1))
const matters = (file) =>
  plan.files.includes(file) || (isOwn(file) && read(file).includes('sourceMappingURL='))

const ask = (to, method, parameters) => {
  let answer
  ask.post.call(to, method, parameters, (error, result) => (answer = error || result))
  if (answer instanceof Error) throw answer
  return answer
}

const connected = () => {
  const fresh = new inspector.Session()
  fresh.connect()
  return fresh
}

const start = () => {
  writeFileSync(`${report}.unfinished`, '')
  if (session || isTheirs || theirFolder) return
  session = connected()
  heapAtStart = memoryUsage().heapUsed
  ask(session, 'Profiler.enable')
  ask(session, 'Profiler.startPreciseCoverage', { callCount: true, detailed: true })
}

const lengthOf = ({ functions }) =>
  functions.reduce((most, { ranges }) => Math.max(most, ranges[0].endOffset), 0)

// What ran, if a compiler made it from the file.
const executedText = (script, file) => {
  if (compiled.has(file)) return compiled.get(file)
  if (lengthOf(script) === read(file).length) return read(file)
  const debugging = connected()
  try {
    ask(debugging, 'Debugger.enable')
    return ask(debugging, 'Debugger.getScriptSource', { scriptId: script.scriptId }).scriptSource
  } finally {
    debugging.disconnect()
  }
}

// A test may run a copy of a changed file, or hand its text to `eval`, which may wrap it.
const asCopy = (script, file, texts) => {
  const slack = path.isAbsolute(file) ? 0 : WRAPPER_LENGTH
  const length = file.startsWith('node:') ? 0 : lengthOf(script)
  const near = texts.filter(([, text]) => length >= text.length && length <= text.length + slack)
  const executed = near.length ? executedText(script, file) : ''
  const [original] = near.find(([, text]) => executed.includes(text)) || []
  return original && { file: original, text: executed }
}

const write = (scripts) => {
  const rows = []
  const texts = plan.files.map((file) => [file, read(file)]).filter(([, text]) => text)
  const own = globalThis.__vitest_worker__?.filepath || process.argv[1] || ''
  const tests = unread.length ? unread.splice(0) : [own]
  for (const script of scripts) {
    const file = fileOf(script.url)
    const found = matters(file)
      ? { file, text: executedText(script, file) }
      : asCopy(script, file, texts)
    if (found) rows.push({ ...found, tests, functions: script.functions })
    else if (isOwn(file)) rows.push({ file })
  }
  appendFileSync(`${report}.scripts`, rows.map((row) => stringify(row) + '\n').join(''))
  unlinkSync(`${report}.unfinished`)
}

const finish = () => {
  if (isTheirs || !existsSync(`${report}.unfinished`)) return
  if (session) {
    write(ask(session, 'Profiler.takePreciseCoverage').result)
    // While it counts, V8 frees no code, which keeps each test file of jest in memory. But to stop
    // and start again costs two walks of the heap.
    if (memoryUsage().heapUsed < heapAtStart + KEPT_BYTES) return
    ask(session, 'Profiler.stopPreciseCoverage')
    session.disconnect()
    session = null
    stops += 1
  } else {
    require('v8').takeCoverage()
    const own = new RegExp(`^coverage-${process.pid}-\\d+-${threads.threadId}\\.json$`)
    const names = readdirSync(theirFolder).filter((name) => own.test(name))
    if (names.length)
      write(names.flatMap((name) => parse(read(path.join(theirFolder, name))).result))
  }
}

const listenToTheirs = () => {
  const { prototype } = inspector.Session
  ask.post = prototype.post
  prototype.post = function (method, ...rest) {
    if (method === 'Profiler.startPreciseCoverage') isTheirs = true
    const callback = rest[rest.length - 1]
    if (method === 'Profiler.takePreciseCoverage' && typeof callback === 'function') {
      rest[rest.length - 1] = (error, answer) => (
        quietly(() => write(answer.result)),
        callback(error, answer)
      )
    }
    return ask.post.call(this, method, ...rest)
  }
}

const watchCompilers = () => {
  const compiles = (args, options) => {
    const file = fileOf(
      typeof options === 'string' ? options : options.filename || options.identifier,
    )
    if (matters(file)) {
      // V8 would reuse the code of the same text, which lost its counters when counting stopped.
      if (stops) args[0] += `\n// ${stops}`
      compiled.set(file, args[0])
      start()
    } else if (isOwn(file)) appendFileSync(`${report}.scripts`, stringify({ file }) + '\n')
  }
  for (const name of ['Script', 'SourceTextModule', 'runInThisContext']) {
    before(vm, name, (args) => compiles(args, args[1]))
  }
  for (const name of ['runInContext', 'runInNewContext', 'compileFunction']) {
    before(vm, name, (args) => compiles(args, args[2]))
  }
}

const watchEndings = () => {
  const { load } = Module.prototype
  Module.prototype.load = function (file, ...more) {
    if (plan.files.includes(file)) quietly(start)
    load.call(this, file, ...more)
    if (/[\\/]jest-runtime[\\/]build[\\/]index\.js$/.test(file)) {
      before(this.exports.default?.prototype || {}, 'teardown', (_, runtime) => {
        if (isTheirs || !existsSync(`${report}.unfinished`)) return
        unread.push(runtime._testPath)
        const started = uptime()
        if (started < nextReading && memoryUsage().heapUsed < heapAtStart + KEPT_BYTES) return
        finish()
        nextReading = started + PATIENCE * (uptime() - started)
      })
    }
  }
  // vitest kills a worker once it has answered.
  const answers = ([message]) => {
    const { type, __tinypool_worker_message__: isPool, taskId } = message
    if (type === 'testfileFinished' || (taskId !== undefined && (isPool || 'result' in message)))
      finish()
  }
  if (process.env.VITEST) {
    before(process, 'send', answers)
    before(MessagePort.prototype, 'postMessage', answers)
  }
  require('./events.cjs').atExit(() => void quietly(finish))
}

// A browser, or a Node that has lost these variables, may run the changed files unseen.
const watchChildren = () => {
  const starts = (words, env) => {
    const names = words
      .join(' ')
      .split(/\s+/)
      .map((word) => path.basename(word))
    const isLost =
      !(env._AVLU_LINES_NODE && /preload\.cjs/.test(env.NODE_OPTIONS)) ||
      /\bNODE_OPTIONS=(?!.*(NODE_OPTIONS|preload\.cjs))/.test(words.join(' '))
    const isNode =
      /\.[cm]?[jt]s$/.test(names[0]) ||
      names.some((name) => /^(node|npm|npx|tsx)(\.exe)?$/.test(name))
    if (RUNS_ELSEWHERE.test(names[0]) || (isLost && isNode)) writeFileSync(`${report}.escaped`, '')
  }
  before(childProcess.ChildProcess.prototype, 'spawn', ([{ args, envPairs }]) =>
    starts(args, Object.fromEntries(envPairs.map((pair) => pair.split(/=(.*)/s)))),
  )
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    before(childProcess, name, ([program, ...rest]) => {
      const { env } = rest.find((each) => each && each.env) || process
      starts([program, ...(rest.find(Array.isArray) || [])], env)
    })
  }
}

quietly(() => {
  plan = parse(read(path.join(folder, 'plan')))
  inspector = require('inspector')
  listenToTheirs()
  watchCompilers()
  watchEndings()
  watchChildren()
  writeFileSync(`${report}.started`, '')
  const startsRunners =
    process.execArgv.includes('--test') && !/isolation[= ]none/.test(process.execArgv.join(' '))
  // The threads of module loaders and of compilers. They are never told to end.
  const isHelper = !threads.isMainThread && (!threads.parentPort || threads.workerData?.workerPort)
  const waits = startsRunners || (!process.env.VITEST && WAITS.test(process.argv[1] || ''))
  if (!isHelper && !waits) start()
})
