/** The faults that a Service's availability is measured under. */
export const FAULT_HAZARDS = ['rollout', 'drain', 'node-loss', 'zone-loss'] as const;

/** What a Service can be asked to survive: one of those, or the user's own steps. */
export const HAZARDS = [...FAULT_HAZARDS, 'steps'] as const;
export type Hazard = (typeof HAZARDS)[number];
