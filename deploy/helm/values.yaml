# Required. The image that you built from deploy/Dockerfile, with its tag.
image: ''
# Required. The text of outbox-console.yaml: pass it with --set-file config=outbox-console.yaml.
# It must set `store` and `secret`. It goes into a ConfigMap, so keep secrets out of it with ${file:PATH}.
config: ''
# A Secret that you have made. Each of its keys is a file in /run/secrets/outbox-console.
secretName: outbox-console

replicas: 2
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 768Mi }

ingress:
  # No Ingress is made without one.
  host: ''
  # The sub-path that the image was built for.
  path: /
  className: ''
  tlsSecretName: ''
  annotations: {}

# For a pod's role, which the archive's bucket can use.
serviceAccountName: ''
imagePullSecrets: []
env: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
