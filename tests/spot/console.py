"""A console for the tests to kill. It reads a project, settings and a job, runs the job, and connects again."""

import pickle
import sys

from drivers import registry
from drivers.thread import DriverThread

if __name__ == "__main__":
    project, settings, job = pickle.load(sys.stdin.buffer)
    thread = DriverThread(registry.create("spot", project, settings), lambda _: None, patience=None)
    thread.connect().result()
    print(thread.submit(job).result().message, flush=True)
    thread.connect().result()
    print(thread.preflight().result(), flush=True)
    thread.close()
