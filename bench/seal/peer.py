"""pyHanko at its fastest: the key kept loaded, a font that it need not embed, one update, a known signature size."""

import io
import json
import sys
import time

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.stamp import TextStamp, TextStampStyle

p12, mode, *paths = sys.argv[1:]
files = [open(path, "rb").read() for path in paths]
signer = signers.SimpleSigner.load_pkcs12(p12)
key = serialization.load_der_private_key(signer.signing_key.dump(), password=None)
signer.sign_raw = lambda data, _: key.sign(data, padding.PKCS1v15(), hashes.SHA256())
style = TextStampStyle(stamp_text="2026-000000 - Copia simples - 31/03/2026 14:05:00 - pagina %(page)s", border_width=0)
about = signers.PdfSignatureMetadata(field_name="Seal", md_algorithm="sha256", subfilter=fields.SigSeedSubFilter.PADES)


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


def rate(seconds):
    started, done = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        for file in files:
            seal(file)
        done += len(files)
    return done / (time.perf_counter() - started)


if mode == "accepts":
    print(json.dumps([accepts(file) for file in files]))
else:
    for line in sys.stdin:
        print(rate(float(line)), flush=True)
