"""Makes the bytes of files in each format."""

import io
import json
import zipfile

import openpyxl
import polars as pl

CSV = b"plot,height\n1,12.5\n2,3.0\n"
COLUMNS = {"plot": [1, 2], "height": [12.5, 3.0]}
ROWS = [["plot", "height"], [1, 12.5], [2, 3]]
RECORDS = [{"plot": 1, "height": 12.5}, {"plot": 2, "height": 3}]


def write(path, content):
    """A mapping is a folder."""
    if isinstance(content, dict):
        path.mkdir(parents=True, exist_ok=True)
        for name, inner in content.items():
            write(path / name, inner)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def parquet(columns, **options):
    pl.DataFrame(columns, **options).write_parquet(stream := io.BytesIO())
    return stream.getvalue()


def json_lines(records):
    return "".join(f"{json.dumps(each)}\n" for each in records).encode()


def zipped(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(sheets, change=None):
    """Takes the rows of one sheet, or those of each by its name. `change` is called with the first sheet."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items() if isinstance(sheets, dict) else [("Sheet1", sheets)]:
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def with_member_changed(archive, name, old, new):
    with zipfile.ZipFile(io.BytesIO(archive)) as source:
        members = {each: source.read(each) for each in source.namelist()}
    assert old in members[name]
    return zipped(members | {name: members[name].replace(old, new)})


def open_document(rows):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = f'<office:document-content><table:table table:name="a">{body}</table:table></office:document-content>'
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})
