// `AbortSignal.timeout`, whose timer is set only once something looks at the signal. client-node 1.4 makes one for
// each watch and drops it, which would put a wake-up that does nothing into every story.
import { patch } from './guest.ts';

const LOOKS = ['aborted', 'reason', 'onabort', 'throwIfAborted', 'addEventListener'];
const unseen = new WeakMap<object, () => void>();
/** `AbortSignal.any` reads its sources, which is no sign that anyone cares. */
let isCombining = false;

function onFirstLook(signal: AbortSignal, arm: () => void): AbortSignal {
  const look = (): void => {
    if (isCombining || !unseen.delete(signal)) return;
    for (const name of LOOKS) Reflect.deleteProperty(signal, name);
    arm();
  };
  unseen.set(signal, look);
  for (const name of LOOKS) {
    Object.defineProperty(signal, name, {
      configurable: true,
      get: () => (look(), Reflect.get(AbortSignal.prototype, name, signal)),
      set: (value) => (look(), Reflect.set(AbortSignal.prototype, name, value, signal)),
    });
  }
  return signal;
}

export function patchDeadlines(): void {
  patch(AbortSignal, 'timeout', (guest, [delay]) => {
    const controller = new AbortController();
    const deadline = guest.system.now() + Number(delay);
    const fire = (): void =>
      controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    return onFirstLook(controller.signal, () => {
      const left = deadline - guest.system.now();
      if (left <= 0 && Number(delay) > 0) fire();
      else if (!guest.fate) guest.system.setAlarm({ delay: Math.max(1, left), repeats: false, ref: false, fire });
    });
  });
  patch(AbortSignal, 'any', (_guest, [given], original) => {
    const sources = [...(given as Iterable<AbortSignal>)];
    isCombining = true;
    try {
      return onFirstLook(original([sources]) as AbortSignal, () => sources.forEach((each) => unseen.get(each)?.()));
    } finally {
      isCombining = false;
    }
  });
}
