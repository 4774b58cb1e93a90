// What the controller manager's controllers decide, beyond what their writes show.
import { count, series } from '../phrases.ts';
import { nameOfId, Weight, type Wording } from './remark.ts';

export const controllerWording: Wording = {
  'expectations-expired': ({ kind, key }) => ({
    text: `gives up waiting to see its own writes for ${nameOfId(`${kind}/${key}`)}, and acts on its cache`,
    weight: Weight.key,
    about: [`${kind}/${key}`],
  }),
  'expectations-unmet'({ kind, key, creates, deletes }) {
    const awaited = [
      ...(creates > 0 ? [count(creates, 'create')] : []),
      ...(deletes > 0 ? [count(deletes, 'delete')] : []),
    ];
    return {
      text: `leaves the pods of ${nameOfId(`${kind}/${key}`)} alone, as it has yet to see ${series(awaited)} of its own`,
      weight: Weight.routine,
      about: [`${kind}/${key}`],
      inner: true,
    };
  },
};
