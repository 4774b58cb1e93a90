// Node 20 optimises so eagerly that a short check spends half of its time compiling code that it will not run again.
// A long one is a third faster for it, and so goes back to V8's defaults. Its workers leave no core for a scavenger's
// helpers, which they would wait for.
const isNode20 = process.versions.v8.startsWith('11.');
module.exports = {
  short: isNode20 ? ['--interrupt-budget=1000000', '--no-turbo-inlining'] : [],
  long: isNode20 ? ['--interrupt-budget=67584', '--turbo-inlining', '--no-parallel-scavenge'] : [],
};
