// Settings for the compiler of Node 20. Other versions keep their own.
const isNode20 = process.versions.v8.startsWith('11.');
const ifNode20 = (...flags) => (isNode20 ? flags : []);

module.exports = {
  // It optimises so eagerly that a short check spends half of its time compiling code that it will not run again.
  short: ifNode20('--interrupt-budget=1000000', '--no-turbo-inlining'),
  // A long one is a third faster for it, and so goes back to V8's defaults.
  long: ifNode20('--interrupt-budget=67584', '--turbo-inlining'),
  // Workers leave no core for a scavenger's helpers, nor for the compiler, which does its work again for each of them.
  threads: ifNode20(
    '--no-parallel-scavenge',
    '--max-inlined-bytecode-size=60',
    '--max-inlined-bytecode-size-cumulative=120',
    '--no-turbo-loop-peeling',
  ),
};
