"""Serves the models of the model filter's tests with KServe, on the port that is given."""

import asyncio
import sys

from kserve import InferOutput, InferRequest, InferResponse, Model, ModelRepository
from kserve.protocol.dataplane import DataPlane
from kserve.protocol.model_repository_extension import ModelRepositoryExtension
from kserve.protocol.rest.server import RESTServer

UNLUCKY = 13


class Echo(Model):
    """Gives its inputs as outputs, and throws on 13. An input named "narrow" comes back as FP16."""

    def __init__(self, name: str, *, ready: bool) -> None:
        super().__init__(name)
        self.ready = ready

    async def predict(self, payload: InferRequest, headers: dict[str, str] | None = None) -> InferResponse:
        outputs = []
        for tensor in payload.inputs:
            values, datatype = tensor.as_numpy(), tensor.datatype
            if UNLUCKY in values.flatten().tolist():
                raise ValueError("unlucky")
            if tensor.name == "narrow":
                values, datatype = values.astype("float16"), "FP16"
            outputs.append(InferOutput(tensor.name, tensor.shape, datatype, values))
        return InferResponse(
            "1",
            self.name,
            outputs,
            use_binary_outputs=payload.use_binary_outputs,
            requested_outputs=payload.request_outputs,
        )


def main() -> None:
    models = ModelRepository()
    models.update(Echo("m", ready=True))
    models.update(Echo("loading", ready=False))
    server = RESTServer("kserve.model_server:app", DataPlane(models), ModelRepositoryExtension(models), int(sys.argv[1]))
    # KServe has no setting for the address.
    server.config.host = "127.0.0.1"
    asyncio.run(server.start())


if __name__ == "__main__":
    main()
