import json


def param(name):
    with open("params.yaml") as lines:
        return next(json.loads(line.partition(": ")[2]) for line in lines if line.startswith(f"{name}:"))
