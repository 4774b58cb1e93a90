// Node 20 optimises so eagerly that a short check spends half of its time compiling code that it will not run again.
// Inlining is most of that cost, and makes a long check no faster.
module.exports = process.versions.v8.startsWith('11.') ? ['--interrupt-budget=1000000', '--no-turbo-inlining'] : [];
