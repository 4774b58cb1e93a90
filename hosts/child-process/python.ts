// Python runs a module named sitecustomize before the program. This one is first on its path.

export const SEED_VARIABLE = 'KUBEWEAVE_SEED';

export const SITE_CUSTOMIZE = `import os, random, signal, sys

# A wait with a timeout looks at the clock again only if a signal's handler has run.
signal.signal(signal.SIGURG, lambda *_: None)
# The signal says that the clock is now the model's, before any timer has been set by the real one.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])
signal.sigtimedwait([signal.SIGURG], 60)
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGURG])
random.seed(os.environ.get("${SEED_VARIABLE}"))

# The installation may have such a module of its own.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = this
`;
