"""Runs a snippet for numastash. plugins/internal/interpreter describes the frames."""

import sys

sys.path = [folder for folder in sys.path if folder]  # a json.py in the working folder is no library

import ast
import os
import resource
import struct
import traceback
from types import CodeType
from typing import Callable, Dict, Sequence

SNIPPET = "<script>"
HEADER = struct.Struct(">cI")
LENGTH = struct.Struct(">I")
REPLIES = 4
MAX_MEMORY_BYTES = int(sys.argv[2])
MEMORY_PER_INPUT_BYTE = 40
INHERITED_LIMIT, HARD_LIMIT = resource.getrlimit(resource.RLIMIT_DATA)


def compile_snippet(source: str, run_imports: bool) -> CodeType:
    tree = ast.parse(source, SNIPPET)
    code = compile(tree, SNIPPET, "exec")
    # A missing module then stops start-up, and a slow one does not count against the timeout.
    for statement in tree.body if run_imports else []:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            exec(compile(ast.Module([statement], []), SNIPPET, "exec"), {})
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            break
    return code


def binary_type() -> Callable[[bytes], Sequence[int]]:
    try:
        import numpy
    except ModuleNotFoundError:
        return bytearray
    return lambda data: numpy.frombuffer(bytearray(data), numpy.uint8)


def memory_limit() -> int:
    """Returns 0 for none. Only Linux counts all of a process's data against the limit."""
    if not MAX_MEMORY_BYTES or sys.platform != "linux":
        return 0
    with open("/proc/self/statm", "rb") as statm:
        data_pages = int(statm.read().split()[5])
    return data_pages * resource.getpagesize() + MAX_MEMORY_BYTES


def limit_memory(limit: int) -> None:
    if INHERITED_LIMIT != resource.RLIM_INFINITY:
        limit = min(limit, INHERITED_LIMIT)
    resource.setrlimit(resource.RLIMIT_DATA, (limit, HARD_LIMIT))


def output_of(variables: Dict[str, object]) -> bytes:
    output = variables.get("outputData")
    if output is None:
        raise ValueError("the script did not set outputData")
    if isinstance(output, str):
        return output.encode()
    try:
        view = memoryview(output)
    except TypeError:
        raise TypeError(f"outputData must be a str or bytes, not {type(output).__name__}") from None
    if view.itemsize != 1:
        raise TypeError(f"outputData has elements of {view.itemsize} bytes, not of one")
    return view.tobytes()


def explain(error: BaseException) -> bytes:
    if isinstance(error, SyntaxError) and error.filename == SNIPPET:
        lines, text = [error.lineno], f"{type(error).__name__}: {error.msg}"
    else:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == SNIPPET]
        text = traceback.format_exception_only(type(error), error)[-1].strip()
    if isinstance(error, MemoryError):
        text += " (see MAX_MEMORY_BYTES)"
    return (f"line {lines[-1]}: {text}" if lines else text)[:2000].encode(errors="backslashreplace")


def serve() -> None:
    requests = open(3, "rb")
    for pipe in requests.fileno(), REPLIES:
        os.set_inheritable(pipe, False)
    pid, getpid, write, pack = os.getpid(), os.getpid, os.write, HEADER.pack

    def answer(kind: bytes, reply: bytes) -> None:
        if getpid() != pid:  # the snippet has forked, and only one may answer
            os._exit(0)
        frame = pack(kind, len(reply)) + reply
        written = write(REPLIES, frame)
        while written < len(frame):  # after a signal
            written += write(REPLIES, frame[written:])

    limit = 0
    while header := requests.read(HEADER.size):
        kind, size = HEADER.unpack(header)
        if limit:
            limit_memory(limit + MEMORY_PER_INPUT_BYTE * size)
        content = requests.read(size)
        if kind in b"CL":
            try:
                code = compile_snippet(content.decode(), run_imports=kind == b"L")
                as_binary = binary_type() if kind == b"L" and sys.argv[1] == "binary" else bytearray
                limit = memory_limit()
                answer(b"O", b"")
            except BaseException as error:
                answer(b"E", explain(error))
            continue
        convert: Callable[[bytes], object] = bytes.decode if kind == b"T" else as_binary
        end = 0
        while end < size:
            start = end + LENGTH.size
            end = start + LENGTH.unpack_from(content, end)[0]
            try:
                variables = {"__name__": "__main__", "inputData": convert(content[start:end])}
                exec(code, variables)
                outcome, reply = b"O", output_of(variables)
            except BaseException as error:  # sys.exit too
                outcome, reply = b"E", explain(error)
            answer(outcome, reply)


serve()
