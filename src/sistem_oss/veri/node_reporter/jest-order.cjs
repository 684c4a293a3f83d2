// jest asks this for the order of the test files, and runs those that it gets back.
'use strict'
const only = require('./only.cjs')

module.exports = class {
  sort(tests) {
    return tests.filter((test) => only.hasFile(test.path))
  }
  shard(tests) {
    return tests
  }
  allFailedTests(tests) {
    return tests
  }
  cacheResults() {}
}
