# The image for `kubeweave job`, and for a check anywhere else. See docs/ci.md.
FROM node:22-slim AS build
WORKDIR /source
COPY . .
# `npm ci` also builds. The image gets the package's own files, and the locked versions of its dependencies.
RUN npm ci --no-audit --no-fund \
  && npm pack --silent --ignore-scripts \
  && tar -xzf kubeweave-*.tgz \
  && cp package-lock.json package/ \
  && cd package \
  && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-slim
COPY --from=build /source/package /opt/kubeweave
RUN chmod +x /opt/kubeweave/bin/kubeweave.js \
  && ln -s /opt/kubeweave/bin/kubeweave.js /usr/local/bin/kubeweave \
  && install -d -o 1000 -g 1000 /work
# A number, so that the kubelet can tell that it is not root.
USER 1000:1000
WORKDIR /work
ENTRYPOINT ["kubeweave"]
CMD ["--help"]
