// Every property. A new one adds a line here.
import type { Property } from './property.ts';
import { drainCompletes } from './drain-completes.ts';

export const properties: readonly Property[] = [drainCompletes as Property];
