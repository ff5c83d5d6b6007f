"""Answers calls from worker.go, one JSON line each, in a fork of itself for each."""
import sys

del sys.path[0]  # the user's folder, whose files must not stand in for these modules

import importlib.util
import json
import os
import select
import signal
import threading
import traceback
import types

requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)


def load(request):
    folder, name = os.path.split(request["file"])
    sys.path.insert(0, folder)
    spec = importlib.util.spec_from_file_location(os.path.splitext(name)[0], request["file"])
    found = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, found)
    spec.loader.exec_module(found)
    for part in request["name"].split("."):
        found = getattr(found, part)
    return found


def define(request):
    body = "".join("    " + line + "\n" for line in request["body"].split("\n"))
    scope = {"json": json, "__name__": "script"}
    exec("def main(" + ", ".join(request["params"]) + "):\n" + body, scope)
    return scope["main"]


def describe(err):
    return type(err).__name__ + ": " + str(err)


def call(request):
    """Returns the answer, with the files that were loaded or read for it."""
    read, library = set(), os.path.dirname(os.__file__) + os.sep

    def note(event, args):
        if event == "open" and isinstance(args[0], (str, os.PathLike)) and not args[2] & (os.O_WRONLY | os.O_RDWR):
            read.add(os.path.abspath(args[0]))

    sys.addaudithook(note)
    answer = evaluate(request)
    # A module's source is not opened where it has been compiled before.
    modules = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is types.ModuleType]
    files = [file for file in [*read, *modules] if isinstance(file, str) and not file.startswith(library) and "site-packages" not in file]
    return answer[:-1] + ', "read": ' + json.dumps([os.path.abspath(file) for file in files]) + "}"


def evaluate(request):
    try:
        function = request["file"] and load(request)
    except Exception as err:
        return json.dumps({"failed": os.path.basename(request["file"]) + " cannot be loaded: " + describe(err)})
    try:
        function = function or define(request)
        value = None if request["load"] else function(*request["args"])
        if isinstance(value, types.CoroutineType):
            import asyncio

            value = asyncio.run(value)
        return json.dumps({"value": value}, allow_nan=False)
    except Exception as err:
        return json.dumps({"thrown": {"message": describe(err), "stack": traceback.format_exc()}})


def forked(request):
    ours, theirs = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setpgid(0, 0)
            requests.close()
            answers.close()
            try:
                answer = call(request)
            except BaseException as err:
                answer = json.dumps({"failed": "the code ended without an answer: " + describe(err)})
            for stream in sys.__stdout__, sys.__stderr__:
                if not stream.closed:
                    stream.flush()
            with os.fdopen(theirs, "w") as pipe:
                pipe.write(answer + "\n")
        finally:
            os._exit(0)
    os.close(theirs)
    with os.fdopen(ours) as pipe:
        # During a call, stdin is ready only when it has closed.
        orphaned = requests in select.select([pipe, requests], [], [])[0]
        answer = "" if orphaned else pipe.readline().strip()
    for kill in os.killpg, os.kill:
        try:
            kill(child, signal.SIGKILL)
        except OSError:  # it is gone already
            pass
    os.waitpid(child, 0)
    return answer or json.dumps({"failed": "python ended without an answer"})


def once(request):
    threading.Thread(target=lambda: (requests.read(), os._exit(1)), daemon=True).start()
    return call(request)


for line in requests:
    request, forks = json.loads(line), hasattr(os, "fork")
    answer = forked(request) if forks else once(request)
    answers.write(("\n" + request["token"] + answer[:-1] + ', "clean": ' + json.dumps(forks) + "}\n").encode())
    answers.flush()
    if not forks:
        break
