// How the API servers of older releases differ from today's.
import type { ApiServerPolicies } from '../apiserver/server.ts';

export const apiServer125: Partial<ApiServerPolicies> = { bindChecksUid: false, evictionMarksPod: false };

export const apiServer120: Partial<ApiServerPolicies> = { ...apiServer125 };
