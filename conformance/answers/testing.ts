// Scripts of requests with a real API server's answers. The model is held to them, and so is a real server.
import type { Script } from '../store/admission/testing.ts';
import { podSecurity, runtimeClasses } from './testdata/pods.ts';

export const scripts: Record<string, Script> = { podSecurity, runtimeClasses };
