"""Writes collections beside the project's own."""

import zipfile

PYTHON_BLOCK = """
import pathlib, sys
pathlib.Path("outputs/out").mkdir()
pathlib.Path("outputs/out/result.txt").write_text({})
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        if text.startswith("#!"):
            (folder / name).chmod(0o755)


def use(project, folder, name, *, fields=None, **more):
    write(folder, {f"blocks/{name}.yaml": f"id: other.{name}\noutputs:\n  out: {{type: file}}\n"})
    project.add(name, None, fields={"manifest": folder / f"blocks/{name}.yaml", **(fields or {})}, **more)


def wheel(folder, name, version):
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = '{version}'")
        info = f"{name}-{version}.dist-info"
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
