"""All that differs between Linux, macOS and Windows. No other package asks which system it runs on.

Each test is spelled `sys.platform == "win32"`, which is the form that mypy understands.
"""
