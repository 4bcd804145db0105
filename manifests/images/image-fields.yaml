# Where kustomize's `images` finds those of a Pipeline's or MonoVertex's containers.
images:
  - {kind: Pipeline, path: "spec/vertices[]/source/udsource/container/image"}
  - {kind: Pipeline, path: "spec/vertices[]/source/transformer/container/image"}
  - {kind: Pipeline, path: "spec/vertices[]/udf/container/image"}
  - {kind: Pipeline, path: "spec/vertices[]/sink/udsink/container/image"}
  - {kind: Pipeline, path: "spec/vertices[]/sink/fallback/udsink/container/image"}
  - {kind: Pipeline, path: "spec/vertices[]/sink/onSuccess/udsink/container/image"}
  - {kind: MonoVertex, path: "spec/source/udsource/container/image"}
  - {kind: MonoVertex, path: "spec/source/transformer/container/image"}
  - {kind: MonoVertex, path: "spec/udf/container/image"}
  - {kind: MonoVertex, path: "spec/sink/udsink/container/image"}
  - {kind: MonoVertex, path: "spec/sink/fallback/udsink/container/image"}
  - {kind: MonoVertex, path: "spec/sink/onSuccess/udsink/container/image"}
