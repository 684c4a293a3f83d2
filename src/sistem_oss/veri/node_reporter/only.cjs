// The tests that a run was told to run.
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
exports.hasFile = (file) =>
  !only || !file || files.has(file) || (/\.[cm]?js$/.test(file) && compiled.has(stem(file)))

// A title may hold a time or an id, and the census drops the parameters at its end.
const asPattern = (title) =>
  title
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/\w*\d\w*/g, '\\w+')
    .replace(/ > /g, ' (> )?') + '($|[[(]| > )'
const titles = only && !only.files.length ? only.tests.map(([, title]) => title) : []

// Matches the selected tests' titles, in any file. Undefined where whole files are selected.
exports.titles = titles.length && titles.every(Boolean) ? titles.map(asPattern).join('|') : undefined
const chosen = new RegExp(exports.titles ?? '')
exports.hasTitle = (path) => chosen.test(path.join(' > '))
exports.leadsToTitle = (path) => titles.some((title) => title.startsWith(`${path.join(' > ')} > `))
