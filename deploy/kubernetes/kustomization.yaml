apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - services.yaml
  - statefulset.yaml
  - disruption-budget.yaml
images:
  - name: eurekad
    newName: eurekad # the image that you built from the Dockerfile and pushed
    newTag: latest
