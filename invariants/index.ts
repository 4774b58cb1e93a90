// Every property. A new one adds a line here.
import type { Property } from './property.ts';

export const properties: readonly Property[] = [];
