# With this component, the `images` of your own kustomization finds the containers of a Pipeline or MonoVertex.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations: [image-fields.yaml]
