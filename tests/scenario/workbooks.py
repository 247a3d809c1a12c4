"""Workbooks, as three libraries write them."""

import datetime
import io
import zipfile

import openpyxl
import xlsxwriter
from odf import element, opendocument, table, text


def by_openpyxl(sheets):
    """`sheets` has the rows of each sheet by its name."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def by_xlsxwriter(sheets, finish=lambda book: None, **options):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yy", **options}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        finish(book)
    return file.getvalue()


def with_inline_texts(sheets):
    return by_xlsxwriter(sheets, constant_memory=True)


def ods_cell(value, /, **attributes):
    if isinstance(value, element.Element):
        return value
    if isinstance(value, datetime.date):
        attributes = {"valuetype": "date", "datevalue": value.isoformat()}
    elif not attributes and value is not None:
        attributes = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": repr(value)}
    cell = table.TableCell(**attributes)
    for line in str(value).split("\n") if value is not None else ():
        cell.addElement(text.P(text=line))
    return cell


def by_odfpy(sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for values in rows:
            sheet.addElement(row := table.TableRow())
            for value in values:
                row.addElement(ods_cell(value))
            row.addElement(table.TableCell(numbercolumnsrepeated=1000))
        sheet.addElement(table.TableRow(numberrowsrepeated=1_000_000))
    book.write(file := io.BytesIO())
    return file.getvalue()


WRITERS = [by_openpyxl, by_xlsxwriter, with_inline_texts, by_odfpy]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(workbook, member, change):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return zipped({name: change(archive.read(name).decode()) if name == member else archive.read(name)
                       for name in archive.namelist()})
