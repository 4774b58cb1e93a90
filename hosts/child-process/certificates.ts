// Certificates for a child's webhooks, for the API server as a pod meets it, and for mocks. Only children trust them.
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';

export interface Authority {
  /** In PEM, as the next two are. */
  readonly certificate: string;
  /** For a server on loopback. */
  readonly serving: Readonly<{ cert: string; key: string }>;
  contextFor(host: string): Promise<SecureContext>;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** A child reads first the real clock, and then the model's. */
const VALID = { notBefore: new Date('2000-01-01'), notAfter: new Date('2200-01-01') };

/** The package selfsigned will not do: it writes no key identifiers, and Python demands them since 3.13. */
export async function createAuthority(): Promise<Authority> {
  const x509 = await import('@peculiar/x509');
  const { KeyUsageFlags, X509CertificateGenerator } = x509;
  const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [keys, { publicKey, privateKey }] = [await newKeys(), await newKeys()];
  const root = await X509CertificateGenerator.createSelfSigned({
    ...VALID,
    name: 'CN=kubeweave',
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  const issue = async (...hosts: string[]): Promise<Authority['serving']> => {
    const certificate = await X509CertificateGenerator.create({
      ...VALID,
      subject: 'CN=server',
      issuer: root.subject,
      publicKey,
      signingKey: keys.privateKey,
      signingAlgorithm: ALGORITHM,
      extensions: [
        new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    return { cert: certificate.toString('pem'), key };
  };
  const contexts = new Map<string, SecureContext>();
  return {
    certificate: root.toString('pem'),
    serving: await issue('127.0.0.1', 'localhost'),
    async contextFor(host) {
      const context = contexts.get(host) ?? createSecureContext(await issue(host));
      contexts.set(host, context);
      return context;
    },
  };
}
