// The test files that a run was told to run. A selected test stands for its whole file.
'use strict'
const fs = require('fs')
const path = require('path')

const stem = (file) => path.basename(file, path.extname(file))
const only = process.env._AVLU_ONLY && JSON.parse(fs.readFileSync(process.env._AVLU_ONLY, 'utf8'))
const names = only ? [...only.files, ...only.tests.flatMap(([group, , file]) => [group, file])] : []
const files = new Set(names.map((name) => path.resolve(process.env._AVLU_ROOT, name)))
// The runner may be given what was compiled from a selected file, in another folder.
const compiled = new Set(names.filter((name) => /\.[cm]?tsx?$/.test(name)).map(stem))

exports.isPartial = Boolean(only)
exports.stopsAtFailure = Boolean(process.env._AVLU_FIRST_FAILURE)
exports.has = (file) =>
  !only || !file || files.has(file) || (/\.[cm]?js$/.test(file) && compiled.has(stem(file)))
