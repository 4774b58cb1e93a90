// The properties of namespaces, quotas, accounts and tokens.
import type { Property } from '../property.ts';
import { defaultAccountExists, tokensMatchAccounts } from './accounts.ts';
import { clusterInfoSigned, tokensExpire } from './bootstrap.ts';
import { inputAdmitted } from './input-admitted.ts';
import { namespaceDeletes } from './namespace-deletes.ts';
import { nodeTtlsAgree } from './node-ttls-agree.ts';
import { quotaConverges, quotaRespected } from './quota.ts';

export const tenancyProperties: readonly Property[] = [
  inputAdmitted,
  quotaConverges,
  quotaRespected,
  namespaceDeletes,
  defaultAccountExists,
  tokensMatchAccounts,
  clusterInfoSigned,
  tokensExpire,
  nodeTtlsAgree,
];
