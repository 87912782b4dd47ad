"""Takes a project, a namespace and options. Each line of input is a call of a cell's method, and gets one line back."""

import json
import os
import select
import sys
from contextlib import suppress

import rclpy
from rclpy.executors import SingleThreadedExecutor, TimeoutException

from planner.formats.project import load_project
from tests.ros2.standin.cell import Cell, Options


def serve(executor):
    """Everything that is waiting, so that no goal is still in a queue while the world moves on."""
    with suppress(TimeoutException):
        while True:
            handler, _, _ = executor.wait_for_ready_callbacks(timeout_sec=0)
            handler()
            if handler.exception() is not None:
                raise handler.exception()


def main(project, namespace, options):
    if os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "LOCALHOST" or os.environ.get("ROS_STATIC_PEERS"):
        sys.exit("The stand-in runs only with discovery on loopback.")
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    rclpy.init(args=[])
    node = rclpy.create_node("standin", namespace=namespace, start_parameter_services=False, enable_rosout=False)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    cell = Cell(node, executor, load_project(project), Options(**json.loads(options)))
    while True:
        serve(executor)
        if select.select([sys.stdin], [], [], cell.catch_up())[0]:
            if not (line := sys.stdin.readline()):
                break
            method, *arguments = json.loads(line)
            print(json.dumps(getattr(cell, method)(*arguments)), file=answers)
    node.destroy_node()
    rclpy.shutdown()


main(*sys.argv[1:])
