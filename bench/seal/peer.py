"""pyHanko at its fastest: a standard font that it need not embed, one incremental update, a known signature size."""

import io
import json
import sys
import time

from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.stamp import TextStamp, TextStampStyle

p12, seconds, *paths = sys.argv[1:]
files = [open(path, "rb").read() for path in paths]
signer = signers.SimpleSigner.load_pkcs12(p12)
style = TextStampStyle(stamp_text="2026-000000 - Copia simples - 31/03/2026 14:05:00 - pagina %(page)s", border_width=0)
about = signers.PdfSignatureMetadata(field_name="Seal", subfilter=fields.SigSeedSubFilter.PADES)


def seal(file):
    writer = IncrementalPdfFileWriter(io.BytesIO(file), strict=False)
    if writer.prev.encrypted:
        writer.encrypt("")
    pages = int(writer.root["/Pages"]["/Count"])
    for page in range(pages):
        TextStamp(writer, style, text_params={"page": f"{page + 1}/{pages}"}).apply(page, 20, 10)
    signers.sign_pdf(writer, about, signer, bytes_reserved=8192, in_place=True)


def accepts(file):
    try:
        seal(file)
        return True
    except Exception:
        return False


def rate():
    started, done = time.perf_counter(), 0
    while time.perf_counter() - started < float(seconds):
        for file in files:
            seal(file)
        done += len(files)
    return done / (time.perf_counter() - started)


if seconds == "accepts":
    print(json.dumps([accepts(file) for file in files]))
else:
    rate()
    print(rate())
