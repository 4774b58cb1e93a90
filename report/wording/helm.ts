// What Helm does between the writes that it makes.
import { describeHelmFailure } from '../../invariants/helm/failures.ts';
import { nameOfId, Weight, type Wording } from './remark.ts';

export const helmWording: Wording = {
  'helm-hook': ({ object, event }) => ({
    text: `runs the ${event} hook ${nameOfId(object)}`,
    weight: Weight.minor,
    about: [object],
  }),
  'helm-pruned': ({ object, kept }) => ({
    text: `finds that the release no longer has ${nameOfId(object)}${kept ? ', and keeps it as its policy asks' : ''}`,
    weight: Weight.notable,
    about: [object],
  }),
  'helm-failed': (fact) => ({
    text: `fails the ${fact.command}: ${describeHelmFailure(fact)}`,
    weight: Weight.key,
    about: 'object' in fact.failure ? [fact.failure.object] : [],
  }),
  'helm-succeeded': ({ command }) => ({
    text: `completes the ${command}`,
    weight: command === 'install' ? Weight.routine : Weight.notable,
    about: [],
  }),
};
