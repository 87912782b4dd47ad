"""The planner process. Its one argument is a socket's descriptor, and it ends when the session's end closes."""

import functools
import os
import queue
import socket
import sys
import threading
import traceback

from planner.model.diagnostics import InputError
from planner.model.project import Project
from planner.search import Planner
from tasp_app.session.direct import planner_for
from tasp_app.session.kernels import warm_up
from tasp_app.session.worker import wire
from tasp_app.session.worker.watch import Watch


class Server:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._inbox: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()
        self._watches: dict[int, Watch] = {}
        self._project: Project | None = None

    def serve(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()
        warm_up(lambda: self._send(wire.STARTUP, wire.Compiling()), chance=True)
        self._send(wire.STARTUP, wire.Returned())
        while True:
            number, data = self._inbox.get()
            message = wire.unpack(data, self._project)
            if isinstance(message, Project):
                self._project = message
                vars(self).pop("_planner", None)
            else:
                self._send(number, self._answer(message, self._watches[number]))
            del self._watches[number]

    @functools.cached_property
    def _planner(self) -> Planner:
        assert self._project is not None
        return planner_for(self._project)

    def _answer(self, call: wire.Call, watch: Watch) -> wire.Returned:
        if not watch.begin(call.breaks):
            return wire.Returned()
        watching = (watch.hear, lambda: watch.cancelled) if call.method == "plan" else ()
        try:
            return wire.Returned(getattr(self._planner, call.method)(*call.args, *watching))
        except InputError as error:
            return wire.Returned(error=str(error), diagnostics=error.diagnostics)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            return wire.Returned(error=f"The planner failed at {place.filename}:{place.lineno}: {error!r}")
        finally:
            watch.flush()

    def _send(self, number: int, message: object) -> None:
        try:
            self._connection.sendall(wire.pack(number, message, self._project))
        except OSError:
            os._exit(0)

    def _read(self) -> None:
        stream = self._connection.makefile("rb")
        try:
            while header := stream.read(wire.HEADER.size):
                number, length = wire.HEADER.unpack(header)
                data = stream.read(length)
                if number > 0:
                    self._watches[number] = Watch(functools.partial(self._send, number))
                    self._inbox.put((number, data))
                elif watch := self._watches.get(-number):
                    watch.steer(wire.unpack(data))
        finally:
            os._exit(0)


if __name__ == "__main__":
    Server(socket.socket(fileno=int(sys.argv[1]))).serve()
