apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: targets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Target, plural: targets}
  versions:
    - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
