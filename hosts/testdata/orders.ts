import { defineMock } from 'kubeweave';

export const orders = defineMock({ host: '*.example.test:443', handle: ({ host, path }) => ({ body: host + path }) });
